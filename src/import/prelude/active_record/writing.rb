# What a relation writes.
module ActiveRecord
  module Writing
    def new(attributes = nil, &block)
      return @association.__for(self).build(__filled(attributes), &block) if @association

      if attributes.is_a?(Array) && !Coexec.data?(attributes)
        return attributes.map { |each| new(each, &block) }
      end

      Coexec.cases(__new_class) { |model| __new(model, attributes, &block) }
    end
    alias build new

    # Only its first values are given in the relation's scope.
    #: (Class, untyped) ?{ (Base) -> void } -> Base
    def __new(model, attributes, &block)
      outer = $__scopes
      __spawn.scoping do
        model.new(attributes) do |record|
          $__scopes = outer
          block&.call(record)
        end
      end
    end

    # A condition on the type chooses the class.
    #: () -> Class
    def __new_class
      type = __attributes[klass.inheritance_column] if !__conditions.empty? && klass.__has_subtypes?
      return klass if type.blank?

      Coexec.known?(type) ? type.to_s.constantize : Coexec.any_of([klass, *klass.descendants])
    end

    def create(attributes = nil, &block) = __create(attributes, block, &:save)
    def create!(attributes = nil, &block) = __create(attributes, block, &:save!)

    def __create(attributes, block, &save)
      if attributes.is_a?(Array) && !Coexec.data?(attributes)
        return attributes.map { |each| __create(each, block, &save) }
      end
      raise RecordNotSaved if @association && !@association.owner.persisted?

      name = save == :save ? :create : :create!
      Coexec.gap("an override of `#{name}`") if !@association && Coexec.overrides?(klass.singleton_class, name)
      return new(attributes, &block).tap(&save) unless @association

      @association.__for(self).create(__filled(attributes), save == :save!, &block)
    end

    #: (untyped) -> Hash[String, untyped]
    def __filled(attributes) = __attributes.merge(attributes&.__pairs&.stringify_keys || {})

    def first_or_create(attributes = nil, &block) = first || create(attributes, &block)
    def first_or_create!(attributes = nil, &block) = first || create!(attributes, &block)
    def first_or_initialize(attributes = nil, &block) = first || new(attributes, &block)
    def find_or_initialize_by(attributes, &block) = find_by(attributes) || new(attributes, &block)

    ["", "!"].each do |bang|
      define_method("find_or_create_by#{bang}") do |attributes, &block|
        find_by(attributes) ||
          send(Coexec.rails_version >= 71 ? "create_or_find_by#{bang}" : "create#{bang}", attributes, &block)
      end

      define_method("create_or_find_by#{bang}") do |attributes, &block|
        record = nil
        transaction(requires_new: true) do
          record = send("create#{bang}", attributes, &block)
          raise Rollback if Coexec.patched?(72 => 3, 80 => 3) && !record.persisted?
        end
        record
      rescue RecordNotUnique => e
        # A `rescue_from` may go by the cause.
        find_by(attributes) || raise(Coexec.maybe ? RecordNotFound : Coexec::Caused.new(e))
      end

      define_method("update#{bang}") do |id = :all, attributes|
        write = ->(record, own) { record.tap { record.send("update#{bang}", own) } }
        next each { |record| write.call(record, attributes) } if id == :all

        # Ids are looked up in the model, whatever the relation's conditions.
        next write.call(klass.find(id), attributes) unless Coexec.list?(id)

        id.map { |own| klass.find(own) }.map { |record| write.call(record, Coexec.any_of(attributes.to_a)) }
      end
    end

    def update_all(changes)
      rows = __rows
      changes = klass.sanitize_sql(changes) unless Coexec.data?(changes)
      case changes
      when Coexec::Statement then Coexec.sql_update(klass, rows, changes.text, changes.binds)
      when Hash then __update_rows(rows, klass.__stored(changes.__pairs))
      else Coexec.sql_update(klass, rows, changes, [])
      end
      reset
      Coexec.some?(rows) ? Coexec.positive : 0
    end

    #: (untyped, Hash[String, untyped]) -> void
    def __update_rows(rows, pairs)
      sql = pairs.select { |_, value| !Coexec.data?(value) && value.is_a?(Coexec::Fragment) }
      return Coexec.update(klass, rows, pairs) if sql.empty?

      plain = pairs.except(*sql.keys)
      parts = plain.keys.map { |name| "#{name} = ?" } + sql.map { |name, value| "#{name} = #{value}" }
      Coexec.sql_update(klass, rows, parts.join(", "), plain.values)
    end

    #: (Hash[untyped, untyped]) -> Integer
    def update_counters(counters)
      touched = counters[:touch] ? [:updated_at, *(Array(counters[:touch]) - [true]).grep_v(Hash)] : []
      stamps, sums = touched.index_with { Coexec.time }, counters.except(:touch)
      changes = -> { sums.transform_values { Coexec.number }.merge(stamps) }
      is_kept = sums.keys.any? { |name| !Coexec.known?(name) || Coexec.kept?(klass, name.to_s) }
      return update_all(changes.call) unless is_kept

      # Each row has its own sum.
      rows = __rows
      Transaction.run { Coexec.each_row(rows) { |row| __update_rows(row, klass.__stored(changes.call.__pairs)) } }
      reset
      Coexec.some?(rows) ? Coexec.positive : 0
    end

    def touch_all(*names, **) = update_all((names + %i[updated_at]).index_with { Coexec.time })

    def delete_all
      rows = __rows
      count = Coexec.count(rows)
      Coexec.delete_at_once(klass, rows)
      reset
      count
    end

    def destroy_all
      is_singly = loaded? || !Cascade.plain?(klass) || Cascade.may_refuse?(klass) || !__filtered.empty?
      may_raise = readonly_value || @association&.__counts_in_destroyed?
      return records.each(&:destroy).tap { reset } if is_singly || may_raise

      all = __spawn.records
      Cascade.destroy_each(klass, Coexec.rows_of(all))
      all.each { |record| record.instance_variable_set(:@__destroyed, true) }
    end

    def delete_by(*given) = where(*given).delete_all
    def destroy_by(*given) = where(*given).destroy_all
    def delete(id) = id.nil? ? 0 : __by_id(id).delete_all
    def destroy(id) = find(id).then { |found| found.is_a?(Array) ? found.each(&:destroy) : found.destroy }

    def insert(pairs, **options) = insert_all([pairs], **options)
    def insert!(pairs, **options) = insert_all!([pairs], **options)
    def upsert(pairs, **options) = upsert_all([pairs], **options)
    def insert_all!(rows, **) = __insert_each(rows) { |pairs| Coexec.insert(klass, pairs) }
    def insert_all(rows, **) = __insert_each(rows) { |pairs| __insert_unless_taken(pairs) }

    #: (untyped, ?unique_by: untyped, ?on_duplicate: untyped, ?update_only: untyped, **untyped) -> untyped
    def upsert_all(rows, unique_by: nil, on_duplicate: :update, update_only: nil, **)
      return insert_all(rows) if on_duplicate == :skip

      columns = Array(unique_by || klass.primary_key).map(&:to_s).then do |names|
        names if names.all? { |name| klass.has_attribute?(name) }
      end
      __insert_each(rows) do |pairs|
        known = if columns && columns.all? { |name| pairs.key?(name) && !pairs[name].nil? }
                  klass.unscoped.where(pairs.slice(*columns))
                end
        # A partial index finds no clash with the rows that it leaves out.
        known = known.having if known && Coexec.unique_index?(klass.table_name, columns, true)
        known = klass.unscoped.having.limit(1) if columns.nil?
        changes = pairs.except(*columns, *klass.primary_key)
        changes = pairs.slice(*Array(update_only).map(&:to_s)) if update_only
        changes = on_duplicate unless on_duplicate == :update
        known&.exists? ? known.update_all(changes) : __insert_or_update(pairs, changes)
      end
    end

    # MySQL updates on a clash in any unique index.
    #: (Hash[String, untyped], untyped) -> void
    def __insert_or_update(pairs, changes)
      return Coexec.insert(klass, pairs) unless Coexec.gem_version("mysql2") || Coexec.gem_version("trilogy")

      begin
        Coexec.insert(klass, pairs)
      rescue RecordNotUnique
        klass.unscoped.limit(1).update_all(changes)
      end
    end

    def __insert_unless_taken(pairs)
      Coexec.insert(klass, pairs) unless pairs.key?("id") && klass.unscoped.exists?(pairs["id"])
    rescue RecordNotUnique
      nil
    end

    # One statement, so all of it or nothing.
    def __insert_each(rows)
      raise ArgumentError if Coexec.rails_version < 71 && rows.empty?

      shared = __spawn.__attributes
      shared = shared.merge(klass.inheritance_column => klass.sti_name) unless klass.base_class?
      Coexec.touch(klass)
      Coexec.transaction(false) do
        rows.each do |pairs|
          yield klass.__stored(pairs.__pairs).merge(shared)
        end
      end
      reset
      Coexec.unknown
    end
  end
end
