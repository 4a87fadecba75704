# frozen_string_literal: true

module Conformance
  # Calls of the application's own methods, services and jobs.
  module Calls
    # Its arguments come from the request, so the job can get whatever a trial gives it.
    def enqueue(job)
      given = job.parameters.map do |type|
        next "#{type.model.name}.find(#{input_id(type.model)})#{'.id' if type.kind == :id}" if type.model

        code = input(Tables::COLUMNS.key(type.kind), type)
        { boolean: "#{code} == \"1\"", integer: "#{code}.to_i" }.fetch(type.kind, code)
      end
      "#{job.name}.perform_later(#{list(given)})"
    end

    private

    # Methods, services and jobs may do anything, so no callback calls them.
    def call_routine
      return unless @scope.free?

      attempt(method: 5, class_method: 2, service: 5, job: 2) do |kind|
        case kind
        when :method then record.then { |row| pick(row.model.routines)&.then { |each| call(row, invocation(each)) } }
        when :class_method
          model = any_model
          pick(model.class_routines)&.then { |each| "#{chance(70) ? model.name : relation(model)}.#{invocation(each)}" }
        when :service then pick(@domain.services)&.then { |each| service_call(each) }
        when :job then pick(@domain.jobs)&.then { |each| "#{each.name}.perform_now(#{arguments(each)})" }
        end
      end
    end

    def invocation(routine) = "#{routine.name}#{"(#{arguments(routine)})" if routine.parameters.any?}"

    def service_call(service)
      chance(50) ? "#{service.name}.call(#{arguments(service)})" : "#{service.name}.new(#{arguments(service)}).call"
    end

    def arguments(routine)
      list(routine.parameters.map do |type|
        case type.kind
        when :record then record(type.model).code
        when :id then id_of(type.model) || call(record(type.model), 'id')
        else variable(type.kind)&.code || literal(type.kind)
        end
      end)
    end
  end
end
