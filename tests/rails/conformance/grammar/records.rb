# frozen_string_literal: true

module Conformance
  # Expressions for one record.
  module Records
    def record(model = nil)
      produce({ held_record: 22, linked_record: 7, found_record: 5, member_record: 3, current_record: 2 }, model)
    end

    # A record that no variable holds yet.
    def other_record(model = nil)
      row = produce({ linked_record: 6, found_record: 9, member_record: 3, current_record: 1, either_record: 3 }, model)
      row && spelling.chance(5) ? stashed(row) : row
    end

    def bind_record(model = nil)
      row = other_record(model)
      "#{declare(row.model.singular, row.type, nullable: row.nullable)} = #{row}"
    end

    private

    def held_record(model) = variable(:record, model:)

    def linked_record(model)
      row = variable(:record) or return
      links = row.model.associations.reject(&:many?).flat_map { |association| readers(association) }
      name, target, sure = pick(links.select { |_, each| model.nil? || each == model })
      name && Expr.record(call(row, name), target, nullable: row.nullable || !sure)
    end

    # A polymorphic reader is left to `remove_record`, unless it can give only one model.
    def readers(association)
      key = association.key
      return key.targets.map { |target| [target.singular, target, false] } if association.macro == :delegated_type

      target = association.target || (key.target if key.targets.one?)
      target ? [[association.name, target, association.macro == :belongs_to && key.required && @scope.free?]] : []
    end

    def found_record(model)
      model ||= any_model
      source = chance(92) ? model.name : relation(model)
      id = (input_id(model) if chance(85)) || id_of(model)
      attempt(find: 12, find_by_id: 4, find_by: 1, locked: 1) do |form|
        case form
        when :find then id && Expr.record("#{source}.find(#{id})", model)
        when :find_by_id then id && Expr.record("#{source}.find_by(#{model.primary_key}: #{id})", model, nullable: true)
        when :locked then id && Expr.record("#{source}.lock.find(#{id})", model)
        when :find_by
          raises = bang
          Expr.record("#{source}.find_by#{raises}(#{criteria(model)})", model, nullable: raises.empty?)
        end
      end
    end

    def member_record(model)
      rows = collection(model)
      message = chance(20) ? "detect #{predicate(rows.model)}" : one_of('first', 'last')
      message = one_of('take', 'first!') if rows.kind != :array && chance(15)
      Expr.record("#{rows}.#{message}", rows.model, nullable: message != 'first!')
    end

    def either_record(model)
      first = record(model)
      second = record(first.model)
      return Expr.record("(#{first} || #{second})", first.model, nullable: second.nullable) if first.nullable

      Expr.record("((#{condition}) ? #{first} : #{second})", first.model, nullable: second.nullable)
    end

    # The record, put somewhere and taken out again.
    def stashed(row)
      name = "\"@\#{%w[kept row].join('_')}\""
      code = spelling.one_of("instance_variable_set(#{name}, #{row}).then { instance_variable_get(#{name}) }",
                             "[[#{row}]].flatten.first", "({ rows: [#{row}] }).dig(:rows, 0)")
      Expr.record(code, row.model, nullable: row.nullable)
    end

    def current_record(model)
      return unless @domain.current && [nil, @domain.user].include?(model)

      Expr.record('Current.user', @domain.user, nullable: true)
    end

    # Gives the block a variable that is not nil, so that it can say several things of one record.
    def with_record(row)
      return yield row if !row.nullable && @scope.variables.include?(row)

      bound = Expr.record(fresh(row.model.singular), row.model)
      return inside(bound) { yield bound }&.then { |code| nest("if (#{bound} = #{row})", code) } if row.nullable

      code = inside(bound, depth: @scope.depth) { yield bound } or return
      @scope.variables << bound
      lines("#{bound} = #{row}", code)
    end

    def reassign
      row = variable(:record)
      return unless row&.code&.match?(/\A\w+\d\z/)

      other = other_record(row.model)
      return "#{row} ||= #{other}" if row.nullable

      "#{row} = #{other}#{" || #{row}" if other.nullable}#{" if #{condition}" if chance(50)}"
    end
  end
end
