# frozen_string_literal: true

require 'logger'
require 'active_support/all'
require 'active_record'
require 'action_controller'
require 'active_job'
require 'global_id'
require 'sqlite3'
require 'active_record/destroy_association_async_job'
require_relative 'storage'

module Conformance
  # Does what railties would: sets the frameworks up, and loads an application into them.
  module Framework
    # So that a seed always gives the same stores.
    module StoppedClock
      def now(...) = utc(2020, 1, 1)
    end

    # The same.
    module Counted
      def hex(*) = "key#{@keys = @keys.to_i + 1}"
    end

    class << self
      def prepare
        deprecators = ActiveRecord.respond_to?(:deprecator) ? [ActiveRecord, ActiveSupport].map(&:deprecator) : nil
        (deprecators || [ActiveSupport::Deprecation]).each { |each| each.silenced = true }
        Time.singleton_class.prepend(StoppedClock)
        SecureRandom.singleton_class.prepend(Counted)
        GlobalID.app = 'generated'
        ActiveRecord::Base.include(GlobalID::Identification)
        ActiveRecord::Base.belongs_to_required_by_default = true
        ActiveRecord::Base.destroy_association_async_job = ActiveRecord::DestroyAssociationAsyncJob
        ActiveRecord::Migration.verbose = false
        ActiveJob::Base.logger = Logger.new(nil)
        ActiveJob::Base.queue_adapter = :test
        Storage.prepare
      end

      # Returns its routes, as a Rack application.
      def boot(folder, defaults)
        ActiveRecord::Base.has_many_inversing = defaults == '6.1'
        ActiveRecord::Base.establish_connection(adapter: 'sqlite3', database: ':memory:')
        load File.join(folder, 'db/schema.rb')
        never_reuse_ids(ActiveRecord::Base.connection)
        classes = Dir[File.join(folder, 'app/**/*.rb')].to_h { |path| [File.basename(path, '.rb').camelize, path] }
        classes.each { |name, path| Object.autoload(name, path) }
        Storage.keep_files_in(File.join(folder, 'storage'))
        Dir[File.join(folder, 'config/initializers/*.rb')].each { |path| load path }
        classes.each_key(&:constantize)
        routes(File.join(folder, 'config/routes.rb'))
      end

      private

      # Adding a foreign key makes the table again, without `AUTOINCREMENT`.
      def never_reuse_ids(connection)
        connection.execute('PRAGMA writable_schema = ON')
        connection.execute(<<~SQL)
          UPDATE sqlite_master SET sql = replace(sql, 'integer NOT NULL PRIMARY KEY', 'integer PRIMARY KEY AUTOINCREMENT')
        SQL
        connection.execute("PRAGMA schema_version = #{connection.select_value('PRAGMA schema_version') + 1}")
        connection.execute('PRAGMA writable_schema = RESET')
      end

      # `Rails` exists for this one file, since the frameworks would take it for the real one.
      def routes(path)
        routes = ActionDispatch::Routing::RouteSet.new
        context = Module.new
        context.const_set(:Rails, Struct.new(:application).new(Struct.new(:routes).new(routes)))
        context.module_eval(File.read(path), path)
        routes
      end
    end
  end
end
