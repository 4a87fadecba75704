# Building a query. It runs when its rows are asked for, and keeps its records once it has them.
module ActiveRecord
  class Relation
    include Enumerable
    include Coexec::Handle
    include Finding
    include Writing
    include Merging

    STATE = (REPLACED + KEPT + ADDED + %i[@create_with @extensions @__conditions @__unscoped @strays]).freeze
    PARTS = %i[
      where joins left_joins limit offset select distinct group includes eager_load create_with readonly order
    ].freeze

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

    # With other conditions, an association's relation may find rows that are not its owner's. A new owner's
    # is `none` too.
    #: (Array[Conditions::Condition]) -> Relation
    def __holding(conditions)
      copy = __setting(:@__conditions, conditions)
      return copy if !@association || (__conditions - conditions).empty?

      copy.instance_variable_set(:@strays, true)
      @association.owner.new_record? ? copy.having : copy
    end

    def __setting(slot, value) = __spawn.tap { |copy| copy.instance_variable_set(slot, value) }
    def __guarding(names) = __setting(:@guarded, [*@guarded, *names])
    def __without(record) = __with(Conditions::Except.new(record.__row))

    # Whether it is just as `unscoped` gives it. A setting that is nil may have been given or taken away.
    #: () -> bool
    def __bare?
      __conditions.empty? &&
        (STATE - [:@__conditions]).all? { |slot| !instance_variable_defined?(slot) || __may_be_unset?(slot) }
    end

    #: (Symbol) -> bool
    def __may_be_unset?(slot) = !instance_variable_get(slot) && Coexec.maybe

    def __holds?(row) = __conditions.all? { |each| each.holds?(klass, row) }
    def __unlimited_rows = __conditions.inject(Coexec.rows(klass)) { |rows, each| each.keep(klass, rows) }
    def where_values_hash = __conditions.inject({}) { |all, each| all.merge(each.equalities) }
    def __asked_of(table) = __conditions.inject({}) { |all, each| all.merge(each.pairs_for(table)) }
    def __attributes = __conditions.inject({}) { |all, each| all.merge(each.attributes) }.merge(@create_with || {})
    alias scope_for_create __attributes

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

      def missing(*names)
        @relation.__with(*names.map { |name| Conditions::Missing.new(@relation.klass, name) }).__guarding(names)
      end

      def associated(*names) = @relation.__with(*names.map { Conditions::Joined.new(_1) }).__setting(:@repeats, true)
    end

    def all = __spawn
    alias spawn all
    def none = __with(Conditions::Nothing.new)

    #: (untyped) -> Relation
    def limit(count) = (Coexec.known?(count) && count == 0 ? having : self).__setting(:@limit, count)

    #: (untyped) -> Relation
    def offset(count) = __setting(:@is_cut, !count.nil? || @is_grouped)

    def distinct(value = true) = __setting(:@is_distinct, value)
    def create_with(pairs) = __setting(:@create_with, pairs && (@create_with || {}).merge(pairs.__pairs.stringify_keys))
    def lock(mode = true) = __setting(:@locks, mode)
    def readonly(value = true) = __setting(:@is_readonly, value)
    def readonly_value = @is_readonly
    def excluding(*records) = where.not(klass.primary_key => records.flatten)
    alias without excluding

    # A new record may take the values that were denied.
    #: () -> Relation
    def invert_where
      all = __conditions + __conditions.grep(Conditions::Denied).map(&:affirmed)
      __spawn.__holding([Conditions::Doubtful.new(*all)])
    end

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
      define_method(name) { |*| __setting(:@is_adorned, true) }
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

    #: (*Symbol) -> Relation
    def except(*parts)
      __leave_subclass if parts.include?(:where)
      copy = __spawn
      copy = copy.__holding(copy.__conditions.filter_map { _1.dropping(parts) }) if parts.intersect?(%i[where joins])
      parts.each { |part| copy.__drop(part) }
      copy
    end

    # To Rails, a subclass's type is a condition like any other.
    #: () -> void
    def __leave_subclass = (Coexec.gap("a query of a subclass without its type") unless klass.base_class?)

    #: (Symbol) -> void
    def __drop(part)
      case part
      when :left_joins, :left_outer_joins then @outer = nil
      when :includes, :eager_load then @outer = @included = @preloaded = nil
      when :limit then @limit = nil
      when :offset then @is_cut = @is_grouped
      when :group then @is_grouped = false
      when :distinct then @is_distinct = nil
      when :select then @selected = nil
      when :create_with then @create_with = nil
      when :order, :annotate, :optimizer_hints, :strict_loading then @is_adorned = nil
      when :readonly then @is_readonly = nil
      end
    end

    #: (*Symbol) -> Relation
    def only(*parts) = except(*(PARTS - parts))

    def unscoped(&block) = klass.unscoped(&block)

    def or(other)
      return invert_where if !other.is_a?(Relation) || Coexec.data?(other)

      sides = [__spawn.__conditions, other.__spawn.__conditions]
      is_none = sides.all? { |side| side.any?(Conditions::Nothing) }
      __spawn.__holding(is_none ? sides[1] : [Conditions::Either.new(*sides)])
    end

    def and(other)
      is_known = other.is_a?(Relation) && !Coexec.data?(other)
      __with(*(is_known ? other.__spawn.__conditions : [Conditions::Opaque.new]))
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

    # Before Rails 7.0.9 and 7.1.3, the block runs in the relation's scope.
    #: (**untyped) { () -> untyped } -> untyped
    def transaction(**options, &block)
      is_scoped = !Coexec.patched?(70 => 9, 71 => 3)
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
