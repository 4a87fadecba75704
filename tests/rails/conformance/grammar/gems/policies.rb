# frozen_string_literal: true

module Conformance
  # What `pundit` adds to controllers.
  module Policies
    private

    def policies? = @scope.inputs && @domain.policies.any?

    def authorized_write
      return unless policies?

      with_record(record) do |row|
        query = ", :#{pick(PolicyFiles::QUERIES)}" if chance(40)
        lines("authorize #{row}#{query}", chance(40) ? permitted_update(row) : write)
      end
    end

    def permitted_update(row)
      name = row.model.singular
      form = @domain.policies.fetch(row.model)
      call(row, "update#{bang}(permitted_attributes(#{row}))") if (@scope.inputs[name] ||= form) == form
    end

    # The gem keeps each scope for the request, with the rows that it has loaded.
    def scoped_write
      return unless policies?

      model = any_model
      rows = "policy_scope(#{model.name})"
      lines(Array.new(roll(1..3)) do
        case one_of(:bulk, :each, :held, :forget)
        when :forget then one_of('policy_scopes.clear', '@_pundit_policy_scopes = nil', 'policies.clear')
        when :bulk then "#{rows}.#{relation_message(model)}"
        when :each then "#{rows}.each(&:#{one_of('destroy', 'touch', 'save')})"
        when :held then lines("#{declare(model.table, Type.new(:relation, model))} = #{rows}", write)
        end
      end)
    end

    def policy_test
      row = variable(:record)
      "policy(#{row}).#{pick(PolicyFiles::QUERIES)}" if row && !row.nullable && policies?
    end
  end
end
