# frozen_string_literal: true

module Conformance
  # Statements that write with no record in hand.
  module BulkWrites
    private

    def write_by_id
      model = any_model
      id = id_of(model) or return
      message = attempt(delete: 3, destroy: @scope.destroys?(model) ? 3 : 0, update: @scope.saves?(model) ? 2 : 0,
                        counter: 1) do |form|
        case form
        when :delete, :destroy then "#{form}(#{chance(30) ? ids_of(model) : id})"
        when :update then "update(#{id}, #{pairs(changes(model))})"
        when :counter then pick(model.columns_of(:integer))&.then { |each| "increment_counter(:#{each.name}, #{id})" }
        end
      end
      "#{model.name}.#{message}"
    end

    # No row is given a number for its id, since that could bring a deleted row back.
    def insert_rows
      model = any_model
      attributes = initial(model, raw: true).presence || changes(model, raw: true)
      row = "{ #{pairs(attributes)} }"
      index = model.indexes.find { |each| each.where.nil? && (each.columns - attributes.keys).empty? }
      if index && chance(70)
        unique_by = "unique_by: #{index.columns.map(&:to_sym)}"
        return "#{model.name}.#{one_of("upsert_all([#{row}], #{unique_by})", "upsert(#{row}, #{unique_by})")}"
      end
      message = one_of("insert#{bang}(#{row})", "insert_all#{bang}(#{row_list(model, attributes)})",
                       "upsert_all([#{row}])")
      "#{model.name}.#{message}"
    end

    def row_list(model, attributes)
      key = pick(model.plain_keys)
      if key && chance(50)
        id = fresh('id')
        return "#{relation(key.target)}.ids.map { |#{id}| { #{pairs(attributes.merge(key.column => id))} } }"
      end
      second = attributes.merge(changes(model, raw: true).slice(*attributes.keys))
      "[#{list([attributes, second].first(roll(1..2)).map { |each| "{ #{pairs(each)} }" })}]"
    end

    def plain_sql
      model = any_model
      head = chance(50) ? "DELETE FROM #{model.table}" : "UPDATE #{model.table} SET #{sql_assignment(model)}"
      column, target = pick([[model.primary_key, model], *model.plain_keys.map { |key| [key.column, key.target] }])
      id = id_of(target) if chance(70)
      sql = if id.nil?
              %("#{head} WHERE #{sql_test(model)}")
            elsif chance(50)
              %("#{head} WHERE #{column} = \#{#{id}.to_i}")
            else
              %(#{model.name}.sanitize_sql(["#{head} WHERE #{column} = ?", #{id}]))
            end
      "#{one_of('ActiveRecord::Base', model.name)}.connection.execute(#{sql})"
    end

    def sql_literal(column)
      value = { string: pick(STRINGS), integer: roll(0..3), boolean: roll(0..1), enum: pick(LABELS) }[column.type]
      return column.backing == :integer ? 7 : "'odd'" if column.type == :enum && chance(10)

      column.stored(value).then { |stored| stored.is_a?(String) ? "'#{stored}'" : stored }
    end

    def sql_assignment(model)
      part = pick(model.columns + model.plain_keys)
      return "#{part.column} = NULL" if part.is_a?(Key)
      return "#{part.name} = #{part.name} + 1" if part.type == :integer && chance(50)
      return "#{part.name} = NOT #{part.name}" if part.type == :boolean && chance(25)

      "#{part.name} = #{part.null && chance(20) ? 'NULL' : sql_literal(part)}"
    end

    def sql_test(model)
      key = pick(model.plain_keys)
      return "#{key.column} #{one_of('', 'NOT ')}IN (SELECT id FROM #{key.target.table})" if key && chance(25)

      column = pick(model.columns)
      "#{column.name} #{chance(25) ? "IS #{one_of('', 'NOT ')}NULL" : "#{one_of('=', '<>')} #{sql_literal(column)}"}"
    end
  end
end
