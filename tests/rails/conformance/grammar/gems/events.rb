# frozen_string_literal: true

module Conformance
  # The events, tests and scopes of `aasm`.
  module Events
    private

    def fire_event
      model = pick(@domain.models.select { |each| each.machine && @scope.saves?(each) }) or return
      row = record(model)
      event = pick(model.machine.events)
      is_flat = @scope.depth >= Grammar::DEEPEST
      case weighted(saving: 8, guarded: 3, unsaved: 3, assigned: 2, unvalidated: 1, named: 2, tested: is_flat ? 0 : 2,
                    block: is_flat ? 0 : 1)
      when :saving then call(row, "#{event}!")
      when :guarded then with_record(row) { |held| "#{call(held, "#{event}!")} if #{call(held, "may_#{event}?")}" }
      when :unsaved then with_record(row) { |held| lines(call(held, event), save(held)) }
      when :assigned then with_record(row) { |held| lines(assign(held), call(held, "#{event}!")) }
      when :unvalidated then call(row, "#{event}_without_validation!")
      when :named then with_record(row) { |held| "#{call(held, model.machine.handle)}.fire!(:#{event})" }
      when :tested then fork_on(call(row, "#{event}!"))
      when :block then nest("#{row}#{'&' if row.nullable}.#{event}! do", inside { write })
      end
    end

    def machine_test
      row = variable(:record)
      machine = row&.model&.machine or return
      return call(row, "#{pick(machine.states)}?") if chance(50)

      row.nullable || chance(70) ? call(row, "may_#{pick(machine.events)}?") : current_state_test(row, machine)
    end

    def current_state_test(row, machine) = "(#{call(row, machine.handle)}.current_state == :#{pick(machine.states)})"

    def in_state(model) = (pick(model.machine.states) if model.machine&.scoped)
  end
end
