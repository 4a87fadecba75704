# frozen_string_literal: true

# Loads the application in the working directory into an empty database, for the tests that a scan writes.
require 'logger'
require 'active_record'
require 'action_controller'

ActiveRecord::Base.establish_connection(adapter: 'sqlite3', database: ':memory:')
ActiveRecord::Migration.verbose = false
module ActiveRecord
  # A schema names the version of Rails that wrote it, which Rails 6.1 doesn't expect.
  Schema.define_singleton_method(:[]) { |_| self }
end
load 'db/schema.rb'
Dir['app/**/*.rb'].sort_by { [_1.include?('application_') ? 0 : 1, _1.count('/'), _1] }.each { load _1 }
