# Counter caches, for their reflections. Counts are not followed: any parent's may change, which matters only where
# a rule is about it.
module ActiveRecord
  module Counters
    #: () -> String?
    def counter_cache_column
      given = options[:counter_cache]
      named = given.is_a?(Hash) ? given[:column] : given
      return named.to_s if named && named != true
      return "#{name}_count" unless belongs_to?

      "#{active_record.name.demodulize.tableize}_count" if given
    end

    # The models and columns that may count its rows, or those on its way.
    #: () -> Array[[Class, String]]
    def counters
      return @counters if @counters

      column = counter_cache_column unless has_one?
      holders = column ? __counting_models.select { |model| Coexec.schema_has?(model.table_name, column) } : []
      way = through_reflection? ? [through_reflection, source_reflection].compact.flat_map(&:counters) : []
      holders.map { |model| [model, column] } + way
    end

    #: () -> Array[Class]
    def __counting_models
      return [active_record] unless belongs_to?

      polymorphic? ? Coexec.models.select(&:base_class?) : [*klass]
    end

    # Before Rails 7.1 a counter is read-only, if its model could be found when the key was declared.
    #: () -> void
    def __guard_counter
      counters.each do |model, column|
        model.instance_variable_set(:@__maybe_readonly, [*Coexec.setting(model, :@__maybe_readonly), column])
      end
    end

    #: () -> void
    def recount
      counters.each do |model, column|
        model.unscoped.having.update_counters(column => 1) if Coexec.kept?(model, column)
      end
    end

    # For a parent that is loaded.
    #: (Base) -> void
    def recount_in(parent)
      counters.each { |_, column| Coexec.write_saved(parent, column, Coexec.number) if Coexec.kept?(parent, column) }
    end
  end
end
