# frozen_string_literal: true

module Conformance
  # `none`, and the query methods that can make it find rows again.
  module Nothing
    private

    def nothing(_model) = 'none'

    def write_to_nothing
      return unless @scope.free?

      rows = relation
      return if rows.type.association&.read_only

      model = rows.model
      rows = "#{rows}.none#{undoing(model)}"
      attempt(write: 4, each: 2, ask: 3, subquery: 2, create: 1) do |form|
        case form
        when :write then "#{rows}.#{relation_message(model)}"
        when :each then "#{rows}.each(&:delete)"
        when :ask then fork_on("#{rows}.#{one_of('exists?', 'empty?', 'first', 'count > 0', 'ids.any?')}")
        when :subquery then "#{model.name}.where#{one_of('', '.not')}(#{model.primary_key}: #{rows}).delete_all"
        when :create then "#{rows}.create(#{pairs(initial(model))})"
        end
      end
    end

    def undoing(model)
      weighted('' => 3, '.unscope(:where)' => 2, '.except(:where)' => 1, ".rewhere(#{criteria(model)})" => 1,
               ".or(#{model.name}.where(#{criteria(model)}))" => 2, ".or(#{model.name}.none)" => 1,
               ".merge(#{model.name}.all)" => 1, '.invert_where' => ActiveRecord::VERSION::MAJOR >= 7 ? 1 : 0)
    end
  end
end
