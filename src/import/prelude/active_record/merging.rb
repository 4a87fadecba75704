# Taking conditions off a query, and putting later ones in their place.
module ActiveRecord
  class Relation
    module Merging
      # How `merge` combines each setting of two relations.
      REPLACED = %i[@limit @is_distinct @is_readonly].freeze
      KEPT = %i[@is_cut @repeats @is_grouped @locks @is_eager @is_adorned].freeze
      ADDED = %i[@selected @included @preloaded @outer @guarded].freeze

      #: (untyped) -> Relation
      def rewhere(pairs)
        return unscope(:where) if pairs.nil?

        later = Conditions.from(klass, pairs, [], false)
        __take_off(__columns_of(later, table_name)).__with(*later)
      end

      # Unlike `except`, it also applies to whatever the relation is merged into.
      #: (*untyped, ?where: untyped) -> Relation
      def unscope(*parts, where: nil) = __take_off(parts.flatten + __column_names(where))

      #: (Array[String | Symbol]) -> Relation
      def __take_off(parts) = __unscope(parts).then { |left| left.__setting(:@__unscoped, [*left.__unscoped, *parts]) }

      # A bare name is that of a column of any table, `*`. An Arel attribute may be any column.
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
        __leave_subclass if parts.include?(klass.inheritance_column)
        copy = except(*parts.grep(Symbol))
        left = copy.__conditions_without(parts.grep(String))
        copy.__holding(parts.include?(:unknown) ? __loosened(left, [:unknown]) : left)
      end

      #: (Array[String]) -> Array[Conditions::Condition]
      def __conditions_without(names) = names.empty? ? __conditions : __conditions.filter_map { |it| it.without(names) }

      # What some conditions keep if those on some columns may or may not have been taken off.
      #: (Array[Conditions::Condition], Array[String | Symbol], ?Array[String]) -> Array[Conditions::Condition]
      def __loosened(conditions, names, spared = [])
        return conditions if names.empty?

        present = conditions.flat_map(&:columns).grep(String) - spared
        names = names.include?(:unknown) ? present : present.select { |name| Conditions.named?(name, names) }
        return conditions if names.empty?

        [Conditions::Doubtful.new(*conditions), *conditions.filter_map { |each| each.without(names) }]
      end

      # The columns of some of its conditions, as a relation of a table names them. What stands where a column
      # should may be a table, with any of its columns.
      #: (Array[Conditions::Condition], String) -> Array[String | Symbol]
      def __columns_of(conditions, table)
        conditions.flat_map(&:columns).map do |name|
          is_column = name.is_a?(Symbol) || name.include?(".") || Coexec.schema_has?(table_name, name)
          is_column ? __seen_from(table, name) : :unknown
        end
      end

      #: (String, String | Symbol) -> (String | Symbol)
      def __seen_from(table, name)
        return name if name.is_a?(Symbol)

        (name.include?(".") ? name : "#{table_name}.#{name}").delete_prefix("#{table}.")
      end

      # A later condition on a column takes the place of an earlier one. The one option is `rewhere:`.
      #: (untyped, ?untyped) -> untyped
      def merge(other, options = nil)
        is_code = other.is_a?(Proc) && (!Coexec.data?(other) || Coexec.can_write?(other))
        return instance_exec(&other) || __spawn if is_code
        return to_a & other if other.is_a?(Array)
        return __spawn if other.nil?

        other = __relation_for(other) if !Coexec.data?(other) && other.is_a?(Hash) && other.__known?
        return __merge_unknown if !other.is_a?(Relation) || Coexec.data?(other)

        other = other.__spawn
        merged = __spawn.__unscoped_by(other)
        if options || other.klass.base_class != klass.base_class
          names = other.__columns_of(other.__conditions, table_name)
          merged = merged.__holding(__loosened(merged.__conditions, names))
        end
        other.klass.base_class == klass.base_class ? merged.__merge_alike(other) : merged.__merge_joined(other)
      end

      # Each key is a query method.
      #: (Hash[Symbol, untyped]) -> Relation
      def __relation_for(calls)
        calls.inject(klass.unscoped) { |all, (name, given)| all.send(name, *(given.is_a?(Array) ? given : [given])) }
      end

      #: () -> Relation
      def __merge_unknown = invert_where.__take_off(%i[limit unknown]).__setting(:@repeats, true)

      #: (Relation) -> Relation
      def __unscoped_by(other)
        return self unless other.__unscoped

        parts = other.__unscoped.map { |part| other.__seen_from(table_name, part) }
        __take_off(parts + parts.grep(String).select { |name| name.start_with?("*.") }.map { |name| name[2..] })
      end

      #: (Relation) -> Relation
      def __merge_alike(other)
        merged = __holding(other.__laid_over(__conditions))
        merged = merged.__with(Conditions::Among.new { Coexec.rows(other.klass) }) unless klass <= other.klass
        ADDED.each { |slot| merged.__combine(other, slot) { |own, later| own + later } }
        merged.__merge_settings(other)
      end

      #: (Relation) -> Relation
      def __merge_joined(other)
        brought = Conditions::Opaque.new(other.__columns_of(other.__conditions, table_name))
        merged = __with(brought).where(other.__asked_of(table_name)).__setting(:@repeats, true)
        merged = merged.select(Coexec.unknown) if other.instance_variable_get(:@selected)
        merged.__merge_settings(other)
      end

      #: (Relation) -> Relation
      def __merge_settings(other)
        REPLACED.each { |slot| __combine(other, slot) { |_, later| later } }
        KEPT.each { |slot| __combine(other, slot) { |own, later| own || later } }
        __combine(other, :@create_with) { |own, later| own.merge(later) }
        __combine(other, :@extensions) { |own, later| later + own }
        self
      end

      #: (Relation, Symbol) { (untyped, untyped) -> untyped } -> void
      def __combine(other, slot)
        later = other.instance_variable_get(slot)
        return if later.nil?

        own = instance_variable_get(slot)
        instance_variable_set(slot, own.nil? ? later : yield(own, later))
      end

      # Before Rails 7, only the last condition on a column is asked.
      #: () -> Array[String]
      def __prevailing
        __conditions.inject([]) do |sure, each|
          later = Coexec.rails_version < 70 ? each.columns : []
          (later.include?(:unknown) ? [] : sure - later) | each.prevailing
        end
      end

      # Its conditions, after what they leave of earlier ones. Those on the `spared` columns stay.
      #: (Array[Conditions::Condition], ?Array[String]) -> Array[Conditions::Condition]
      def __laid_over(earlier, spared = [])
        return __conditions if earlier.empty?

        sure = __prevailing - spared
        earlier = earlier.filter_map { |each| each.overridden(sure) } unless sure.empty?
        __loosened(earlier, __columns_of(__conditions, table_name) - sure, spared) + __conditions
      end
    end
  end
end
