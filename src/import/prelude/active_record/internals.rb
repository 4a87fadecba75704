# Rails' private steps have no counterparts here. Where a model overrides one, the write that takes it is a gap.
module ActiveRecord
  module Internals
    COMMITTING = %w[with_transaction_returning_status before_committed! committed! rolledback!].freeze
    SAVING = %w[
      _update_row attributes_for_create attributes_for_update changes_applied perform_validations run_validations!
      _assign_attribute _assign_attributes
    ].freeze

    # For each kind of write, the record's steps and the class's.
    STEPS = {
      save: [SAVING + COMMITTING, %w[_insert_record _update_record]],
      destroy: [%w[destroy_row destroy_associations _delete_row] + COMMITTING, %w[_delete_record]],
      touch: [%w[_touch_row _update_row] + COMMITTING, %w[_update_record]],
      update_columns: [%w[write_attribute_without_type_cast], %w[_update_record]],
      increment: [[], %w[update_counters]],
      delete: [%w[_delete_row], %w[_delete_record]]
    }.freeze

    #: (Class) -> void
    def self.watch(model)
      autosaving = model.__reflections.keys.product(%w[autosave validate]).map do |name, step|
        "#{step}_associated_records_for_#{name}"
      end
      STEPS.each do |write, (of_record, of_class)|
        own = (write == :save ? of_record + autosaving : of_record).select { |name| Coexec.overrides?(model, name) } +
              of_class.select { |name| Coexec.overrides?(model.singleton_class, name) }
        __report(model, write, own[0]) unless own.empty?
      end
    end

    # As a callback where there are any, since a cascade that has none takes all its rows at once.
    #: (Class, Symbol, String) -> void
    def self.__report(model, write, name)
      report = proc { Coexec.gap("an override of `#{name}`") }
      return model.instance_variable_set(:"@__before_#{write}", report) unless %i[save destroy touch].include?(write)

      Coexec.at(Coexec.line(model)) { model.set_callback(write, :before, prepend: true, &report) }
    end
  end
end
