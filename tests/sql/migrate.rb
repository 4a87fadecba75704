# Usage: ruby migrate.rb prelude|active_record FILE
#
# Runs the schema or the migrations in FILE. The prelude prints each change as JSON, and
# ActiveRecord the SQL of the database that results.

engine, file = ARGV

if engine == "prelude"
  require "json"
  require "active_support/core_ext/object/blank"
  require "active_support/core_ext/string/inflections"

  module Coexec
    Statement = Class.new

    @known = []

    def self.unknown = { unknown: true }

    def self.booting? = true

    def self.beginning(text) = text

    def self.schema_has?(table, column) = @known.include?([table, column])

    def self.change_schema(change)
      @known << [change[:table], change[:column]&.to_s]
      puts JSON.generate(change.transform_values { |value| value.is_a?(Proc) ? unknown : value })
    end
  end
  load File.expand_path("../../src/import/prelude/active_record/migration.rb", __dir__)
else
  require "active_record"
  ActiveRecord::Base.establish_connection(adapter: "sqlite3", database: ":memory:")
  ActiveRecord::Migration.verbose = false
end

load file
migrations = File.read(file).scan(/^class (\w+)/).flatten.map { |name| Object.const_get(name) }

if engine == "prelude"
  migrations.each { |migration| Coexec.migrate(migration) }
else
  migrations.each { |migration| migration.migrate(:up) }
  query = "SELECT sql || ';' FROM sqlite_master WHERE name NOT LIKE 'sqlite_%' ORDER BY type DESC"
  puts ActiveRecord::Base.connection.select_values(query)
end
