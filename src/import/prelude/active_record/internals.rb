# Rails' private steps have no counterparts here. Where a model overrides one, the write that takes it is a gap.
module ActiveRecord
  module Internals
    SAVING = %w[
      _update_row attributes_for_create attributes_for_update changes_applied perform_validations run_validations!
      _assign_attribute _assign_attributes
    ].freeze
    DESTROYING = %w[destroy_row destroy_associations _delete_row].freeze
    COMMITTING = %w[with_transaction_returning_status before_committed! committed! rolledback!].freeze
    OF_THE_CLASS = { save: %w[_insert_record _update_record], destroy: %w[_delete_record] }.freeze

    #: (Class) -> void
    def self.watch(model)
      autosaving = model.__reflections.keys.product(%w[autosave validate]).map do |name, step|
        "#{step}_associated_records_for_#{name}"
      end
      { save: SAVING + autosaving, destroy: DESTROYING }.each do |event, names|
        own = (names + COMMITTING).select { |name| Coexec.overrides?(model, name) } +
              OF_THE_CLASS[event].select { |name| Coexec.overrides?(model.singleton_class, name) }
        __report(model, event, own[0]) unless own.empty?
      end
    end

    #: (Class, Symbol, String) -> void
    def self.__report(model, event, name)
      Coexec.at(Coexec.line(model)) do
        model.set_callback(event, :before, prepend: true) { Coexec.gap("an override of `#{name}`") }
      end
    end
  end
end
