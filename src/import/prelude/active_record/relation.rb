# Building a query. It runs when its rows are asked for, and keeps its records once it has them.
module ActiveRecord
  class Relation
    include Enumerable
    include Coexec::Handle
    include Finding
    include Writing
    include Preloading

    STATE = %i[@__conditions @limit @is_cut @repeats @is_distinct @is_grouped @selected @create_with].freeze

    attr_reader :klass, :__conditions
    alias model klass

    def initialize(model)
      @klass = model
      @__conditions = []
    end

    def __spawn = __copy.tap { |copy| copy.reset if copy.loaded? }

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

      __with(*Conditions.from(klass, given[0], given.drop(1), false))
    end

    class WhereChain
      def initialize(relation)
        @relation = relation
      end

      def not(given, *binds) = @relation.__with(*Conditions.from(@relation.klass, given, binds, true))
      def missing(*names) = __having(names, false)
      def associated(*names) = __having(names, true).__setting(:@repeats, true)

      def __having(names, wanted)
        tests = names.map do |name|
          Conditions::Test.new { |model, row| Coexec.record(model, row).association(name).scope.exists? == wanted }
        end
        @relation.__with(*tests)
      end
    end

    def all = __spawn
    alias spawn all
    def none = __with(Conditions::Among.new { Coexec.no_rows })
    def limit(count) = __setting(:@limit, count)
    def offset(count) = __setting(:@is_cut, !count.nil?)
    def distinct(value = true) = __setting(:@is_distinct, value)
    def create_with(pairs) = __setting(:@create_with, pairs && (@create_with || {}).merge(pairs.__pairs.stringify_keys))
    def lock(mode = true) = __setting(:@locks, mode)
    def readonly(value = true) = __setting(:@is_readonly, value)
    def excluding(*records) = where.not(klass.primary_key => records.flatten)
    alias without excluding
    def invert_where = __setting(:@__conditions, [Conditions::Unknown.new])
    def from(*) = __setting(:@is_cut, true).__setting(:@repeats, true)
    def group(*) = __setting(:@is_cut, true).__setting(:@is_grouped, true)
    def having(*) = __with(Conditions::Unknown.new)
    alias in_order_of having
    def left_joins(*) = __setting(:@repeats, true)
    alias left_outer_joins left_joins
    def joins(*names) = names.flatten.compact.inject(self) { |relation, name| relation.__join(name) }.__spawn

    def __join(name)
      reflection = klass.reflect_on_association(name) if name.is_a?(Symbol)
      if reflection && !reflection.through_reflection?
        return where.associated(name).__setting(:@repeats, @repeats || !reflection.belongs_to?)
      end

      having.__setting(:@repeats, true)
    end

    %i[order reorder reverse_order references annotate optimizer_hints strict_loading with
       with_recursive].each do |name|
      define_method(name) { |*| __spawn }
    end

    def select(*columns, &block)
      return to_a.select(&block) if block

      __setting(:@selected, (@selected || []) + columns.flatten)
    end

    def reselect(*columns) = __setting(:@selected, columns.flatten)
    def rewhere(pairs) = where(pairs).then { |both| unscope(where: both.__conditions.last.columns).where(pairs) }

    def unscope(*parts, where: nil)
      copy = __spawn
      if where
        kept = copy.__conditions.filter_map { |each| each.without(Array(where).map(&:to_s)) }
        copy.instance_variable_set(:@__conditions, kept)
      end
      copy.instance_variable_set(:@__conditions, []) if parts.include?(:where)
      copy.instance_variable_set(:@limit, nil) if parts.include?(:limit)
      copy.instance_variable_set(:@selected, nil) if parts.include?(:select)
      copy
    end
    alias except unscope

    def only(*parts) = unscope(*(%i[where limit select] - parts))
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
      return instance_exec(&other) || __spawn if other.is_a?(Proc)
      return to_a & other if other.is_a?(Array)
      if !other.is_a?(Relation) || Coexec.data?(other) || other.klass.base_class != klass.base_class
        return other.nil? ? __spawn : having
      end

      other = other.__spawn
      merged = unscope(where: other.__conditions.flat_map(&:columns)).and(other)
      merged = merged.__with(Conditions::Among.new { Coexec.rows(other.klass) }) unless klass <= other.klass
      %i[@limit @is_cut @repeats @is_distinct @create_with @extensions].each do |slot|
        other.instance_variable_get(slot)&.then { |value| merged.instance_variable_set(slot, value) }
      end
      merged
    end

    def extending(*modules, &block)
      return Coexec.gap("an extension that is made while the application runs") if block

      __setting(:@extensions, modules.flatten + (@extensions || []))
    end

    %i[where joins left_joins order reorder select includes limit offset group having distinct merge or and].each do |name|
      define_method("#{name}!") do |*arguments|
        changed = send(name, *arguments)
        STATE.each { |slot| instance_variable_set(slot, changed.instance_variable_get(slot)) }
        self
      end
    end

    def scoping(**, &block) = klass.__with_scope(self, &block)
    def table_name = klass.table_name
    def primary_key = klass.primary_key
    def name = klass.name
    def respond_to_missing?(*) = true
    def respond_to?(name, *) = name == :to_ary || super
    def to_sql = "SELECT #{Coexec.text}"
    inert :cache_key, :cache_key_with_version, :cache_version, gives: :text
    inert :arel, :table, :explain, :limit_value, :offset_value, :order_values, :order_values=, :where_clause, :select_values,
          :joins_values, :values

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
