# frozen_string_literal: true

module Conformance
  # Strings, numbers, truth values, enum labels and ids.
  module Values
    def literal(type)
      case type
      when :string then weighted('"a"' => 3, '"b"' => 2, '"z"' => 3, '""' => 1)
      when :integer then roll(0..3).to_s
      when :boolean then one_of('true', 'false')
      when :enum then weighted(":#{pick(LABELS)}" => 20, pick(LABELS).inspect => 20, one_of('7', '"odd"') => 1)
      end
    end

    def value(column)
      produce({ literal_value: 10, nil_value: column.null ? 2 : 0, input_value: 9, held_value: 8, read_value: 4,
                computed_value: 2 }, column)
    end

    def id_of(model)
      attempt(input: 5, held: 8, record: 5, key: 2) do |source|
        case source
        when :input then input_id(model)
        when :held then variable(:id, model:)&.code
        when :record then variable(:record, model:)&.then { |row| call(row, 'id') }
        when :key then key_to(model)
        end
      end
    end

    def ids_of(model)
      attempt(input: 4, held: 6, plucked: 3, listed: 1) do |source|
        case source
        when :input then input("#{model.singular}_ids", Type.new(:ids, model))
        when :held then variable(:ids, model:)&.code
        when :plucked then "#{relation(model)}.#{one_of('ids', "pluck(:#{model.primary_key})", 'map(&:id)')}"
        when :listed then id_of(model)&.then { |id| "[#{id}]" }
        end
      end
    end

    private

    def literal_value(column) = literal(column.type)
    def nil_value(_column) = 'nil'
    def held_value(column) = variable(column.type)&.code

    def input_id(model)
      input("#{'other_' if chance(20)}#{model.singular}_id", Type.new(:id, model))
    end

    def input_value(column)
      code = input(column.name, Type.new(column.type)) or return
      return "(#{code} == \"1\")" if column.type == :boolean && chance(30)

      weighted(code => 12, "(#{code}.presence || #{literal(column.type)})" => 2, "params.require(:#{column.name})" => 1,
               "params.fetch(:#{column.name}, #{literal(column.type)})" => 1)
    end

    def read_value(column)
      row = variable(:record) or return
      source = pick(row.model.columns_of(column.type)) or return
      call(row, chance(90) ? source.name : "#{source.name}_was")
    end

    def computed_value(column)
      read = read_value(column)
      case column.type
      when :boolean then "(#{condition})"
      when :integer then read ? "(#{read} || 0) + 1" : "#{relation(any_model)}.count"
      when :string then read && one_of("\"\#{#{read}}x\"", "#{read}&.upcase", "#{read}.presence", "#{read}.to_s")
      when :enum then "(#{condition} ? #{literal(:enum)} : #{literal(:enum)})"
      end
    end

    def key_to(model)
      row = variable(:record) or return
      key = pick(row.model.plain_keys.select { |each| each.target == model })
      key && call(row, chance(85) ? key.column : "#{key.column}_#{one_of('was', 'before_last_save')}")
    end

    def bind_value
      row = variable(:record)
      model = row&.model || any_model
      column = pick(model.columns)
      code, type, stem = attempt(column: 2, id: 3, ids: 2) do |kind|
        case kind
        when :column then [value(column), Type.new(column.type), column.name]
        when :id then row && [call(row, 'id'), Type.new(:id, model), "#{model.singular}_id"]
        when :ids then any_model.then { |of| [ids_of(of), Type.new(:ids, of), "#{of.singular}_ids"] }
        end
      end
      "#{declare(stem, type)} = #{code}"
    end
  end
end
