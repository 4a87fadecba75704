# frozen_string_literal: true

module Conformance
  # Asks whether two ways into one list lead to the same object. Unsaved records are equal only then.
  module Identity
    private

    def write_by_identity
      return unless @scope.free?

      rows = collection
      list = Expr.new(fresh('list'), Type.new(:array, rows.model))
      made = one_of('to_a', 'map(&:dup)', "map { #{rows.model.name}.new(#{pairs(initial(rows.model))}) }")
      row = Expr.record(fresh(rows.model.singular), rows.model, nullable: true)
      lines("#{list} = #{rows}.#{made}", "#{row} = #{list}.#{one_of('first', 'last')}", by_identity(list, row))
    end

    def by_identity(list, row)
      view = view_of(list)
      return fork_on("#{view}#{one_of(" == #{row}", ".equal?(#{row})")}") if view.kind == :record

      rest = Expr.new(one_of("(#{view} - [#{row}])", "(#{view} & [#{row}])", "(#{view} + [*#{row}]).uniq",
                             "#{view}.reject { |other| other.equal?(#{row}) }"), list.type)
      chance(40) ? fork_on("#{view}.include?(#{row})") : each_of(rest) { |other| write_to(other) }
    end
  end
end
