# Building a query. It runs when its rows are asked for, and keeps its records once it has them.
module ActiveRecord
  class Relation
    include Enumerable
    include Coexec::Handle
    include Finding
    include Writing

    # What `merge` takes from the other relation.
    SETTINGS = %i[@limit @is_cut @repeats @is_distinct @is_grouped @selected @create_with @extensions @locks
                  @is_readonly @included @is_eager @preloaded].freeze
    STATE = (SETTINGS + %i[@__conditions @__unscoped @outer]).freeze
    PARTS = %i[where joins left_joins limit offset select group includes eager_load create_with readonly].freeze

    attr_reader :klass, :__conditions, :__unscoped
    alias model klass

    def initialize(model)
      @klass = model
      @__conditions = []
    end

    #: () -> Relation
    def __spawn = __copy.tap { |copy| copy.reset if @records || @first || @take }

    def __with(*conditions)
      __spawn.tap { |copy| copy.instance_variable_set(:@__conditions, copy.__conditions + conditions) }
    end

    def __setting(slot, value) = __spawn.tap { |copy| copy.instance_variable_set(slot, value) }
    def __without(record) = __with(Conditions::Except.new(record.__row))
    def __holds?(row) = __conditions.all? { |each| each.holds?(klass, row) }
    def __unlimited_rows = __conditions.inject(Coexec.rows(klass)) { |rows, each| each.keep(klass, rows) }
    def __attributes = __conditions.inject({}) { |all, each| all.merge(each.attributes) }.merge(@create_with || {})
    alias scope_for_create __attributes
    alias where_values_hash __attributes

    def __rows
      rows = __unlimited_rows
      rows = Coexec.subset(rows) if @is_cut
      return rows unless @limit

      if @limit == 1
        Coexec.pick(rows)
      else
        Coexec.union(Coexec.pick(rows), Coexec.subset(rows)).then do |some|
          Coexec.known?(@limit) && @limit > 0 ? some : Coexec.subset(rows)
        end
      end
    end

    def where(*given)
      return WhereChain.new(self) if given.empty?
      return self if @records && given.size == 1 && given[0].blank?

      absent = __absent(given[0]) if @outer
      absent ? where.missing(absent) : __with(*Conditions.from(klass, given[0], given.drop(1), false))
    end

    # The association whose outer join a condition asks to be empty.
    #: (untyped) -> Symbol?
    def __absent(given)
      return if Coexec.data?(given) || !given.is_a?(Hash) || !given.__known? || given.size != 1

      table = given.keys[0].to_s
      inner = given.values[0]
      return if Coexec.data?(inner) || !inner.is_a?(Hash) || inner.keys != [:id] || !inner[:id].nil?
      return if table == table_name || __conditions.any?(Conditions::Joined)

      all = @outer.map { |name| klass.reflect_on_association(name) if name.is_a?(Symbol) }
      return unless all.all? { |each| each && !each.through_reflection? && !each.polymorphic? && each.klass }

      found = all.select { |each| each.table_name == table }
      found[0].name if found.size == 1
    end

    class WhereChain
      def initialize(relation)
        @relation = relation
      end

      def not(given, *binds) = @relation.__with(*Conditions.from(@relation.klass, given, binds, true))
      def missing(*names) = __having(names, false)
      def associated(*names) = __having(names, true).__setting(:@repeats, true)

      def __having(names, wanted)
        kind = wanted ? Conditions::Joined : Conditions::Test
        tests = names.map do |name|
          kind.new { |model, row| Coexec.record(model, row).association(name).scope.exists? == wanted }
        end
        @relation.__with(*tests)
      end
    end

    def all = __spawn
    alias spawn all
    def none = __with(Conditions::Among.new { Coexec.no_rows })

    #: (untyped) -> Relation
    def limit(count) = (Coexec.known?(count) && count == 0 ? having : self).__setting(:@limit, count)

    #: (untyped) -> Relation
    def offset(count) = __setting(:@is_cut, !count.nil? || @is_grouped)

    def distinct(value = true) = __setting(:@is_distinct, value)
    def create_with(pairs) = __setting(:@create_with, pairs && (@create_with || {}).merge(pairs.__pairs.stringify_keys))
    def lock(mode = true) = __setting(:@locks, mode)
    def readonly(value = true) = __setting(:@is_readonly, value)
    def excluding(*records) = where.not(klass.primary_key => records.flatten)
    alias without excluding
    def invert_where = __setting(:@__conditions, [Conditions::Unknown.new])

    #: (*untyped) -> Relation
    def from(*) = having.__setting(:@repeats, true)

    def group(*) = __setting(:@is_cut, true).__setting(:@is_grouped, true)
    alias regroup group
    def having(*) = __with(Conditions::Unknown.new)
    alias in_order_of having

    #: (*untyped) -> Relation
    def left_joins(*names) = __setting(:@repeats, true).__setting(:@outer, (@outer || []) | names.flatten)
    alias left_outer_joins left_joins
    def joins(*names) = names.flatten.compact.inject(self) { |relation, name| relation.__join(name) }.__spawn

    def __join(name)
      reflection = klass.reflect_on_association(name) if name.is_a?(Symbol)
      if reflection && !reflection.through_reflection?
        return where.associated(name).__setting(:@repeats, @repeats || !reflection.belongs_to?)
      end

      having.__setting(:@repeats, true)
    end

    def preload(*names) = __setting(:@preloaded, [*@preloaded, *names])

    %i[order reorder reverse_order annotate optimizer_hints strict_loading with with_recursive].each do |name|
      define_method(name) { |*| __spawn }
    end

    #: (*untyped) -> Relation
    def includes(*names)
      copy = __spawn
      copy.instance_variable_set(:@outer, (@outer || []) | names.flatten)
      copy.instance_variable_set(:@included, (@included || []) + names.flatten)
      copy.instance_variable_set(:@preloaded, [*@preloaded, *names])
      copy
    end

    #: (*untyped) -> Relation
    def references(*) = __setting(:@is_eager, true)

    #: (*untyped) -> Relation
    def eager_load(*names) = includes(*names).references

    def select(*columns, &block)
      return to_a.select(&block) if block

      __setting(:@selected, (@selected || []) + columns.flatten)
    end

    def reselect(*columns) = __setting(:@selected, columns.flatten)

    #: (untyped) -> Relation
    def rewhere(pairs)
      return unscope(:where) if pairs.nil?
      return invert_where if Coexec.data?(pairs)

      own = Conditions.from(klass, pairs, [], false)
      unscope(where: [{ table_name => own.flat_map(&:columns) }, __joined_columns(pairs)]).__with(*own)
    end

    # By table, the columns of the pairs that are under a table's or an association's name.
    #: (Hash[untyped, untyped]) -> Hash[String, Array[untyped]]
    def __joined_columns(pairs)
      nested = pairs.select { |name, value| Coexec.known?(name) && !Coexec.data?(value) && value.is_a?(Hash) }
      nested.to_h { |name, value| [klass.reflect_on_association(name)&.klass&.table_name || name.to_s, value.keys] }
    end

    # Unlike `except`, it also applies to whatever the relation is merged into.
    #: (*untyped, ?where: untyped) -> Relation
    def unscope(*parts, where: nil)
      parts = parts.flatten + __column_names(where)
      __unscope(parts).tap { |copy| copy.instance_variable_set(:@__unscoped, (@__unscoped || []) + parts) }
    end

    # An Arel attribute may be any column, and is given as `:unknown`. Another table's has that table's name before
    # a dot, and a bare name is also that of any table, `*`.
    #: (untyped) -> Array[String | Symbol]
    def __column_names(given)
      return [:unknown] if Coexec.data?(given)
      return given.flat_map { |each| __column_names(each) } if given.is_a?(Array)
      return [] if given.nil?
      return given.flat_map { |table, names| __column_names(__qualified(table, names)) } if given.is_a?(Hash)

      own = klass.__column_for(given.to_s.delete_prefix("#{table_name}."))
      given.to_s.include?(".") ? [own] : [own, "*.#{given}"]
    end

    #: (String | Symbol, untyped) -> untyped
    def __qualified(table, names) = Coexec.data?(names) ? names : Array(names).map { |name| "#{table}.#{name}" }

    # Strings name columns, and symbols name parts of the query.
    #: (Array[String | Symbol]) -> Relation
    def __unscope(parts)
      return invert_where if parts.include?(:unknown)

      __leave_subclass if parts.include?(klass.inheritance_column)
      copy = except(*parts.grep(Symbol))
      copy.instance_variable_set(:@__conditions, copy.__conditions_without(parts.grep(String)))
      copy
    end

    #: (Array[String]) -> Array[Conditions::Condition]
    def __conditions_without(names) = names.empty? ? __conditions : __conditions.filter_map { |it| it.without(names) }

    #: (*Symbol) -> Relation
    def except(*parts)
      __leave_subclass if parts.include?(:where)
      copy = __spawn
      parts.each { |part| copy.__drop(part) }
      copy
    end

    # To Rails, a subclass's type is a condition like any other.
    #: () -> void
    def __leave_subclass = (Coexec.gap("a query of a subclass without its type") unless klass.base_class?)

    #: (Symbol) -> void
    def __drop(part)
      case part
      when :where, :joins then @__conditions = @__conditions.filter_map { |each| each.dropping([part]) }
      when :left_joins, :left_outer_joins then @outer = nil
      when :includes, :eager_load then @outer = @included = @preloaded = nil
      when :limit then @limit = nil
      when :offset then @is_cut = @is_grouped
      when :group then @is_grouped = false
      when :select then @selected = nil
      when :create_with then @create_with = nil
      when :readonly then @is_readonly = nil
      end
    end

    #: (*Symbol) -> Relation
    def only(*parts) = except(*(PARTS - parts))

    def unscoped(&block) = klass.unscoped(&block)

    def or(other)
      if other.is_a?(Relation) && !Coexec.data?(other)
        __setting(:@__conditions, [Conditions::Either.new(__spawn.__conditions, other.__spawn.__conditions)])
      else
        invert_where
      end
    end

    def and(other) = __with(*other.__spawn.__conditions)

    # A later condition on a column takes the place of an earlier one.
    def merge(other)
      is_code = other.is_a?(Proc) && (!Coexec.data?(other) || Coexec.can_write?(other))
      return instance_exec(&other) || __spawn if is_code
      return to_a & other if other.is_a?(Array)
      return invert_where if !Coexec.data?(other) && other.is_a?(Hash)
      return other.nil? ? __spawn : having if !other.is_a?(Relation) || Coexec.data?(other)

      other = other.__spawn
      return __giving_way_to(other).having if other.klass.base_class != klass.base_class

      merged = __setting(:@__conditions, __spawn.__merged_conditions(other))
      other.__unscoped&.then { |parts| merged = merged.__carry(parts) }
      merged = merged.__with(Conditions::Among.new { Coexec.rows(other.klass) }) unless klass <= other.klass
      SETTINGS.each do |slot|
        other.instance_variable_get(slot)&.then { |value| merged.instance_variable_set(slot, value) }
      end
      merged
    end

    # Without the conditions that a relation of another table may take off, or take the place of.
    #: (Relation) -> Relation
    def __giving_way_to(other)
      unscoped = other.__unscoped || []
      names = unscoped.grep(String).reject { |name| name.include?(".") } + other.__conditions.flat_map(&:columns)
      __unscope(unscoped + __qualified(other.table_name, names))
    end

    #: (Array[String | Symbol]) -> Relation
    def __carry(parts)
      except(*parts.grep(Symbol) - %i[where joins]).__setting(:@__unscoped, (@__unscoped || []) + parts)
    end

    # Before Rails 7 only an equality gives way, and only to an equality. An association's own scope comes
    # with its `keys`, and neither they nor its source's scope give way to it.
    #: (Relation, ?Array[String]?) -> Array[Conditions::Condition]
    def __merged_conditions(other, keys = nil)
      own = other.__unscoped ? __unscope(other.__unscoped).__conditions : __conditions
      later = other.__conditions
      prevailing = Coexec.rails_version < 70 ? later.grep_v(Conditions::Denied) : later
      names = prevailing.flat_map(&:columns) - (keys || [])
      return own + later if names.empty?

      own.filter_map { |each| keys && each.is_a?(Conditions::Through) ? each : each.overridden(names) } + later
    end

    def extending(*modules, &block)
      return Coexec.gap("an extension that is made while the application runs") if block

      __setting(:@extensions, modules.flatten + (@extensions || []))
    end

    %i[where joins left_joins order reorder select includes limit offset group having distinct merge or
       and].each do |name|
      define_method("#{name}!") do |*arguments|
        changed = send(name, *arguments)
        STATE.each { |slot| instance_variable_set(slot, changed.instance_variable_get(slot)) }
        self
      end
    end

    #: (?all_queries: bool?) { () -> untyped } -> untyped
    def scoping(all_queries: nil, &block)
      Coexec.gap("a scope for `all_queries`") if all_queries
      klass.__with_scope(self, &block)
    end

    #: (Association) -> boolish
    def __of?(other) = @association&.then { |own| own.reflection == other.reflection && own.owner.equal?(other.owner) }

    def table_name = klass.table_name
    def primary_key = klass.primary_key
    def name = klass.name
    def respond_to_missing?(*) = true
    def respond_to?(name, *) = name == :to_ary || super
    def to_sql = "SELECT #{Coexec.text}"
    inert :cache_key, :cache_key_with_version, :cache_version, gives: :text
    inert :arel, :table, :explain, :limit_value, :offset_value, :order_values, :order_values=, :where_clause,
          :select_values, :joins_values, :values

    # Before Rails 7.1.3, the block runs in the relation's scope.
    #: (**untyped) { () -> untyped } -> untyped
    def transaction(**options, &block)
      is_scoped = Coexec.rails_version < 71 || Coexec.gem_version("activerecord")&.match?(/\A7\.1\.[012]\b/)
      is_scoped ? __spawn.scoping { klass.transaction(**options, &block) } : klass.transaction(**options, &block)
    end

    def method_missing(name, *arguments, **options, &block)
      extension = @extensions&.detect { |each| each.method_defined?(name) }
      return extension.__invoke(self, name, *arguments, **options, &block) if extension

      is_for_array = !klass.singleton_class.method_defined?(name) && Array.method_defined?(name)
      if is_for_array
        to_a.send(name, *arguments, &block)
      else
        __spawn.scoping { klass.send(name, *arguments, **options, &block) }
      end
    end
  end
end
