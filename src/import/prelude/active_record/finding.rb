# What a relation reads.
module ActiveRecord
  module Finding
    LATER = %i[second third fourth fifth second_to_last third_to_last].freeze

    def loaded? = !!@records
    alias loaded loaded?

    #: () -> self
    def reset = tap { @records = @first = @take = nil }

    def load = tap { records }
    alias load_async load
    def reload = reset.load

    #: () -> Array[untyped]
    def records = @records ||= @selected && __lacks_id? ? __partial_records : __fetch(__rows)

    def to_a = records.dup
    alias to_ary to_a
    alias __splat to_a
    def __walked = records
    def each(&block) = block ? records.each(&block) : to_a
    def ==(other) = other.is_a?(Array) ? to_a == other : equal?(other) || Coexec.maybe
    def blank? = records.empty?
    def length = records.size
    def size = loaded? ? records.size : count
    def empty? = loaded? ? records.empty? : !exists?
    def any?(*pattern, &block) = block || !pattern.empty? ? records.any?(*pattern, &block) : !empty?
    def none?(*pattern, &block) = !any?(*pattern, &block)
    def one?(&block) = block ? records.one?(&block) : size == 1
    def many?(&block) = block ? records.many?(&block) : size > 1

    def include?(record)
      if loaded? || @limit
        records.include?(record)
      else
        record.is_a?(Base) && Coexec.some?(Coexec.intersection(record.__row, __rows))
      end
    end

    #: () -> bool
    def __lacks_id?
      @selected.all? { |each| Coexec.known?(each.to_s) && !each.to_s.match?(/(\A|[\s,.])(\*|id)\s*(,|\z)/) } &&
        klass.primary_key == "id"
    end

    # A total has a row even if the table has none.
    #: () -> bool
    def __totals? = !@is_grouped && @selected.any? { |each| each.to_s.downcase.match?(/\A(count|sum|min|max|avg)\(/) }

    # Records with no id may have been merged by DISTINCT, and writing them reaches no row.
    #: () -> Array[untyped]
    def __partial_records = __totals? ? Coexec.unknown.to_a : __fetch(Coexec.subset(__rows))

    def __repeats? = (@repeats || __has_lost_guard?) && !@is_distinct

    # Some joins give each row once only as long as their conditions stand.
    #: () -> boolish
    def __has_lost_guard? = @guarded && __conditions.count(&:guard?) < @guarded.size

    # `owner` and `slot` are those of an association that is loaded for the first time.
    def __fetch(rows, owner = nil, slot = nil)
      return [] if Coexec.booting?

      Coexec.lock(rows) if @locks
      all = Coexec.records(klass, rows, owner, slot)
      if @is_readonly || @association&.reflection&.inverse_of || klass.__watches_loads? || @preloaded
        all.each { |record| __prepare(record) }
      end
      __repeats? ? Coexec.repeating(all) : all
    end

    def __prepare(record)
      record.readonly! if @is_readonly
      @association.set_inverse(record, true) if @association && (!@strays || @association.__owns?(record))
      Preloading.load(record, @preloaded) if @preloaded
      __filtered.each { |name| record.association(name).then { |own| own.target = own.scope.having.to_a } } if @included
      record.__loaded
    end

    # A collection that is loaded by a join holds only the rows that the query's conditions keep.
    #: () -> Array[Symbol]
    def __filtered
      return [] unless @included

      @included.flat_map do |given|
        next [] if Coexec.data?(given)

        (given.is_a?(Hash) ? given.keys : [given]).select do |name|
          reflection = klass.reflect_on_association(name) if Coexec.known?(name)
          next false unless reflection&.collection? && reflection&.klass

          names = [name.to_s, reflection.table_name] unless given.is_a?(Hash) || reflection.through_reflection?
          __conditions.any? { |each| each.reaches?(names, !!(@is_eager || @repeats)) }
        end
      end
    end

    def __one(owner = nil, slot = nil)
      return Coexec.unknown if @selected && __lacks_id? && __totals?

      rows = @is_cut ? __rows : __unlimited_rows
      return unless Coexec.some?(rows)

      row = Coexec.pick(rows)
      Coexec.lock(row) if @locks
      record = Coexec.record(klass, row, owner, slot)
      __show_enums(record) unless klass.defined_enums.empty?
      __prepare(record)
    end

    # A record that is found by an enum's label has that label.
    #: (Base) -> void
    def __show_enums(record)
      __conditions.each do |each|
        each.attributes.each do |name, value|
          labels = klass.defined_enums[name] if Coexec.known?(name) && Coexec.known?(value)
          Coexec.found_with(record, name, value) if labels&.key?(value)
        end
      end
    end

    # A relation keeps the record that `take` or `first` has found.
    { take: :@take, first: :@first, last: nil }.each do |name, slot|
      define_method(name) do |count = nil|
        next count ? records.__some : Coexec.any_of(records) if loaded?
        next limit(count).to_a if count

        slot ? instance_variable_get(slot) || instance_variable_set(slot, __one) : __one
      end
      define_method("#{name}!") { send(name) || raise(RecordNotFound) }
    end

    LATER.each do |name|
      define_method(name) { loaded? ? (Coexec.any_of(records) if Coexec.maybe) : offset(1).take }
      define_method("#{name}!") { send(name) || raise(RecordNotFound) }
    end

    #: (Symbol) -> Array[untyped]
    def extract_associated(name) = records.map { |record| record.send(name) }

    def sole = size > 1 ? raise(SoleRecordExceeded) : take!
    def find_by(given, *binds) = where(given, *binds).take
    def find_by!(given, *binds) = where(given, *binds).take!
    def find_sole_by(given, *binds) = where(given, *binds).sole
    def find_signed(*, **) = having.take
    def find_signed!(*, **) = having.take!

    #: (Symbol, untyped) -> untyped
    def find_by_token_for(purpose, token) = find_signed(token)&.tap { |record| record.generate_token_for(purpose) }

    #: (Symbol, untyped) -> untyped
    def find_by_token_for!(purpose, token) = find_signed!(token).tap { |record| record.generate_token_for(purpose) }
    def authenticate_by(pairs) = where(pairs.__pairs.reject { |name, _| name.to_s.end_with?("password") }).having.take
    def find_by_sql(sql, *) = Connection.new.execute(klass.sanitize_sql(sql)).then { klass.unscoped.from.to_a }
    def count_by_sql(sql) = Connection.new.execute(klass.sanitize_sql(sql)).then { Coexec.number }
    def __by_id(ids) = klass.primary_key.is_a?(String) ? where(klass.primary_key => ids) : having

    def find(*ids, &block)
      return to_a.find(&block) if block

      id = ids.size == 1 ? ids[0] : ids
      raise RecordNotFound if id.nil?
      return __find_composite(id) if klass.primary_key.is_a?(Array)
      return __by_id(Coexec.one_id(id)).take! unless Coexec.list?(id)

      found = __by_id(id)
      raise RecordNotFound if Coexec.data?(id) ? Coexec.maybe : !id.empty? && (!found.exists? || Coexec.maybe)

      found.to_a
    end

    # One id is a list, and several are a list of lists.
    #: (untyped) -> (Base | Array[Base])
    def __find_composite(id)
      return having.take! if Coexec.data?(id) || !id.is_a?(Array) || !id.__known?
      return id.map { |each| __find_composite(each) } if id.all? { |each| !Coexec.data?(each) && each.is_a?(Array) }

      where(klass.primary_key.map(&:to_s).zip(id).to_h).take!
    end

    def exists?(*arguments)
      return Coexec.some?(@is_cut || @limit ? __rows : __unlimited_rows) if arguments.empty?
      return false unless (given = arguments[0])

      (Coexec.data?(given) || !(given.is_a?(Hash) || given.is_a?(Array)) ? __by_id(given) : where(given)).exists?
    end

    def count(column = nil, &block)
      return records.count(&block) if block
      return Coexec.unknown if @is_grouped
      return Coexec.count(__rows) unless __repeats? || (column && !%w[all id *].include?(column.to_s)) || @selected

      exists? && (!(column || @selected) || Coexec.maybe) ? Coexec.positive : 0
    end

    def sum(*, &block) = block ? records.sum(&block) : @is_grouped ? Coexec.unknown : Coexec.number

    # Of an enum it is the stored value, and no label.
    #: (untyped) -> untyped
    def maximum(column)
      @is_grouped || klass.defined_enums.key?(column.to_s) ? Coexec.unknown : Coexec.any_of(pluck(column))
    end
    alias minimum maximum
    inert :average, :calculate

    def ids = pluck(klass.primary_key)
    def pick(*columns) = (loaded? ? self : limit(1)).pluck(*columns).first

    def pluck(*columns)
      names = columns.flatten.map { |name| klass.__column_for(name.to_s.delete_prefix("#{klass.table_name}.")) }
      # An expression may give fewer rows than there are, or one where there is none.
      return Coexec.unknown.to_a if names.any? { |name| Coexec.known?(name) && name.match?(/[( ]/) }
      return records.map { |record| __values(record, names) } if loaded?

      keys = __keys(names[0]) if names.size == 1
      return keys if keys

      all = []
      Coexec.each_row(__rows) { |row| all << __values(Coexec.record(klass, row), names) }
      @is_distinct && !names.include?("id") ? all.uniq : __repeats_values? ? Coexec.repeating(all) : all
    end

    # What is included is joined for `pluck`, which gives a value for each joined row.
    #: () -> boolish
    def __repeats_values?
      is_wider = @included&.any? { |name| name.is_a?(Hash) || !klass.reflect_on_association(name)&.belongs_to? }
      __repeats? || (is_wider && !@is_distinct)
    end

    def __values(record, names)
      names.map { |name| Coexec.read(record, name) }.then { |all| names.size == 1 ? all[0] : all }
    end

    # The keys in a column, as they are now, whatever becomes of the rows that hold them.
    def __keys(name)
      rows = __rows
      targets = Coexec.follow(klass, name, rows)
      return unless targets

      all = []
      Coexec.each_row(targets) { |row| all << Coexec.key(row) }
      all = Coexec.repeating(all) unless @is_distinct
      all << Coexec.key(Coexec.no_rows) if Coexec.some?(Coexec.intersection(rows, Coexec.stale(klass, name)))
      has_null = !Coexec.not_null?(klass, name) && Coexec.some?(Conditions::Pairs.new(name => nil).keep(klass, rows))
      all << nil if has_null
      all
    end

    # What it stands for inside another query.
    def __subquery
      column = @selected ? @selected.first : klass.primary_key
      column = column.to_s if column.is_a?(Coexec::Fragment)
      return Coexec.unknown unless column.is_a?(String) || column.is_a?(Symbol)

      all = __spawn.pluck(column)
      all.compact.tap { |values| values.instance_variable_set(:@has_null, all.any?(&:nil?)) }
    end

    # Each batch is read when its turn comes. They are taken to be one.
    def find_each(start: nil, finish: nil, **, &block)
      all = __loaded_batch(start || finish) || (start || finish ? having : __spawn).to_a
      block ? all.each(&block) && nil : Enumerator.new(all, :each)
    end

    # From Rails 7.1, a relation that is loaded goes through a copy of its records.
    #: (untyped) -> Array[Base]?
    def __loaded_batch(is_bounded)
      (is_bounded ? records.__some : records.dup) if loaded? && Coexec.rails_version >= 71
    end

    def find_in_batches(**options, &block)
      batches = find_each(**options).to_a.then { |all| all.empty? ? [] : [all] }
      block ? batches.each(&block) && nil : Enumerator.new(batches, :each)
    end

    def in_batches(start: nil, finish: nil, **options, &block)
      return Batches.new(self, { start: start, finish: finish, **options }) unless block

      all = __loaded_batch(start || finish)
      return (block.call(__spawn.__setting(:@records, all)) unless all.empty?) if all

      # A batch keeps the conditions, and asks them again at each use.
      rows = (start || finish ? having : self).__rows
      batch = except(:limit).__with(Conditions::Among.new { rows })
      block.call(options[:load] ? batch.load : batch) if Coexec.some?(rows)
    end

    class Batches
      include Enumerable

      def initialize(relation, options)
        @relation = relation
        @options = options.slice(:start, :finish)
      end

      #: () ?{ (Relation) -> void } -> untyped
      def each(&block) = block ? @relation.in_batches(**@options, &block) : Enumerator.new(self, :each)

      def each_record(&block) = @relation.find_each(**@options, &block)

      %i[delete_all destroy_all update_all touch_all].each do |name|
        define_method(name) do |*arguments, **options|
          each { |batch| batch.send(name, *arguments, **options) }
          Coexec.number
        end
      end
    end
  end
end
