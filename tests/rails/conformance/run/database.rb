# frozen_string_literal: true

module Conformance
  # Fills and reads the tables behind ActiveRecord's back.
  class Database
    def initialize(domain)
      @domain = domain
      @tables = domain.models.map(&:table) + domain.joins.map { |pair| pair.map(&:table).join('_') }
      @tables += SchemaFile::GEM_TABLES.keys if domain.attachments?
      connection = ActiveRecord::Base.connection
      @sqlite = connection.raw_connection
      # Asking for the raw connection turned them off.
      connection.enable_lazy_transactions!
      @counters = @sqlite.execute("SELECT name FROM sqlite_master WHERE name = 'sqlite_sequence'").pluck('name')
      @statements = Hash.new { |known, sql| known[sql] = @sqlite.prepare(sql) }
    end

    # Whether the table's constraints let the row in.
    def insert(table, row)
      run("INSERT INTO #{table} (#{row.keys.join(', ')}) VALUES (#{(['?'] * row.size).join(', ')})", *row.values)
      true
    rescue SQLite3::ConstraintException
      false
    end

    # Children go first and come back last, for the foreign keys' sake.
    def restore(rows)
      # Rows of one table may point at each other in any order.
      tangled = @domain.models.any? { |model| model.association('parent') }
      @sqlite.execute('PRAGMA foreign_keys = OFF') if tangled
      [*@tables.reverse, *@counters].each { |table| run("DELETE FROM #{table}") }
      @sqlite.execute('PRAGMA foreign_keys = ON') if tangled
      rows.each { |table, all| all.each { |row| insert(table, row) or raise "#{table} refuses #{row}" } }
    end

    # It grows with every write, even one that is rolled back.
    def writes = @sqlite.total_changes

    # The store as the judge reads it.
    def dump
      rows = @tables.to_h { |table| [table, run("SELECT * FROM #{table}")] }
      @domain.models.flat_map do |model|
        rows[model.table].map do |row|
          { id: "#{model.table}/#{row[model.primary_key]}", entity: row['type'] || model.name,
            cells: cells(model, row, rows) }
        end
      end
    end

    private

    def run(sql, *values)
      statement = @statements[sql]
      statement.reset!
      statement.bind_params(*values)
      statement.map { |row| statement.columns.zip(row).to_h }
    end

    def cells(model, row, rows)
      cells = model.columns.to_h { |column| [column.name, cell(column, row[column.name])] }
      further_columns(model).each { |name| cells[name] = cell(Column.new(type: :string), row[name]) }
      model.keys.each { |key| cells[key.name] = key_cell(key, row) }
      @domain.joins.select { |pair| pair.include?(model) }.each do |pair|
        other = (pair - [model]).first
        links = rows[pair.map(&:table).join('_')].select { _1["#{model.singular}_id"] == row[model.primary_key] }
        cells[other.table] = { keys: links.map { |link| "#{other.table}/#{link["#{other.singular}_id"]}" }.sort }
      end
      cells
    end

    def further_columns(model)
      [*model.counters, *(%w[created_at updated_at] if model.timestamps), *(model.primary_key if model.natural?),
       *model.stamps, *(model.machine.column if model.machine&.own_column?),
       *model.keys.select(&:polymorphic).flat_map { |key| [key.column, key.type_column] }]
    end

    def cell(column, stored)
      return :null if stored.nil?
      return :blank if stored == ''

      case column.type
      when :boolean then { bool: stored == 1 }
      when :enum then { label: LABELS.find { |label| column.stored(label) == stored } || stored.to_s }
      else { value: stored.to_s }
      end
    end

    def key_cell(key, row)
      return :null unless row[key.column]

      { keys: ["#{key.polymorphic ? row[key.type_column]&.tableize : key.target.table}/#{row[key.column]}"] }
    end
  end
end
