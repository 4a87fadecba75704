# frozen_string_literal: true

module Conformance
  # Tests. Each binds tightly enough to follow `!`.
  module Conditions
    TESTS = { column_test: 12, dirty_test: 3, state_test: 2, link_test: 3, collection_test: 6, input_test: 4,
              same_test: 1 }.freeze

    def condition
      case weighted(plain: 14, negated: 3, joined: 3)
      when :plain then test
      when :negated then "!#{test}"
      when :joined then "#{test} #{one_of('&&', '||')} #{test}"
      end
    end

    def column_test(row = variable(:record))
      return unless row

      column = pick(row.model.columns)
      read = call(row, column.name)
      return "#{read}.nil?" if column.null && chance(15)

      case column.type
      when :boolean then weighted(read => 1, call(row, "#{column.name}?") => 2, "(#{read} == false)" => 1)
      when :enum then one_of(call(row, "#{pick(LABELS)}?"), "(#{read} #{one_of('==', '!=')} #{pick(LABELS).inspect})")
      when :string then one_of("#{read}.present?", "#{read}.blank?", read, "(#{read} == #{literal(:string)})")
      when :integer then one_of("(#{read} == #{literal(:integer)})", "(#{read}.to_i > 1)", "#{read}.present?")
      end
    end

    private

    def test = produce(with_extras(TESTS, :tests))

    def dirty_test
      row = variable(:record) or return
      name = pick(row.model.columns.map(&:name) + row.model.keys.map(&:column))
      return "#{call(row, "#{name}_was")}.nil?" if chance(15)

      call(row, one_of("#{name}_changed?", "saved_change_to_#{name}?", "will_save_change_to_#{name}?",
                       "#{name}_previously_changed?", 'changed?', 'saved_changes?'))
    end

    # Validation runs callbacks, so a callback doesn't ask for it.
    def state_test
      row = variable(:record) or return
      call(row, pick(%w[persisted? new_record? destroyed?] + (@scope.free? ? %w[valid? invalid?] : [])))
    end

    def link_test
      row = variable(:record) or return
      names = row.model.associations.reject(&:many?).map(&:name) + row.model.keys.map(&:column)
      delegated = row.model.associations.find { |each| each.macro == :delegated_type }
      return call(row, "#{pick(delegated.key.targets).singular}?") if delegated && chance(50)

      pick(names)&.then { |name| "#{call(row, name)}#{one_of('', '.nil?', '.present?')}" }
    end

    def collection_test
      rows = collection
      attempt(empty: 6, size: 2, exists: rows.kind == :array ? 0 : 3, member: 2, block: 2) do |form|
        case form
        when :empty then "#{rows}.#{one_of('any?', 'empty?', 'none?', 'present?', 'many?', 'one?')}"
        when :size then "(#{rows}.#{one_of('count', 'size', 'length')} #{one_of('> 1', '== 0', '< 2', '>= 1')})"
        when :exists then "#{rows}.exists?#{"(#{criteria(rows.model)})" if chance(50)}"
        when :member then variable(:record, model: rows.model)&.then { |row| "#{rows}.include?(#{row})" }
        when :block then "#{rows}.#{one_of('any?', 'all?', 'none?')} #{predicate(rows.model)}"
        end
      end
    end

    def input_test
      column = pick(any_model.columns_of(:string, :boolean)) or return
      code = input(column.name, Type.new(column.type)) or return
      one_of(code, "#{code}.present?", "#{code}.blank?", "params.key?(:#{column.name})",
             "(#{code} == #{column.type == :string ? '"a"' : '"1"'})")
    end

    def same_test
      row = variable(:record) or return
      other = record(row.model)
      "(#{row} #{one_of('==', '!=')} #{other})" unless other.code == row.code
    end

    def predicate(model)
      row = Expr.record(fresh(model.singular), model)
      "{ |#{row}| #{column_test(row)} }"
    end
  end
end
