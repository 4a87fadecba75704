# frozen_string_literal: true

module Conformance
  # Writes migrations that come to the application's schema by a detour.
  class MigrationFiles
    include Text

    def initialize(dice, domain)
      @dice = dice
      @domain = domain
    end

    def files
      later = []
      first = @domain.models.map { |model| table(model, later) }
      steps = [first + SchemaFile.other_tables(@domain), later, @domain.models.flat_map { |model| indexes(model) },
               SchemaFile.foreign_keys(@domain)]
      steps.each_with_index.to_h do |statements, number|
        ["db/migrate/#{number + 1}_step#{number}.rb",
         nest("class Step#{number} < ActiveRecord::Migration[#{ActiveRecord::Migration.current_version}]",
              nest("def #{@dice.one_of('change', 'up')}", statements))]
      end
    end

    private

    def table(model, later)
      name = model.table.to_sym.inspect
      columns = model.columns.filter_map do |column|
        early, step = detour(name, column)
        later << step if step
        early
      end
      SchemaFile.table(model, columns:, indexes: [])
    end

    # The column as it is first made, and the step that mends it.
    def detour(table, column)
      changed = ->(**changes) { Column.new(**column.to_h.merge(changes)) }
      case @dice.weighted(none: 4, added: 2, renamed: 1, null: 2, default: 1)
      when :none then [column]
      when :added then [nil, nest("change_table #{table} do |t|", SchemaFile.column(column))]
      when :renamed
        [changed[name: "old_#{column.name}"], "rename_column #{table}, :old_#{column.name}, :#{column.name}"]
      when :null then [changed[null: !column.null], "change_column_null #{table}, :#{column.name}, #{column.null}"]
      when :default
        [changed[default: nil],
         "change_column_default #{table}, :#{column.name}, #{column.stored(column.default).inspect}"]
      end
    end

    def indexes(model)
      model.indexes.each_with_index.map do |index, number|
        "add_index :#{model.table}, #{SchemaFile.index_arguments(model, index, number)}"
      end
    end
  end
end
