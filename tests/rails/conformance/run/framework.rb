# frozen_string_literal: true

require 'logger'
require 'rails'
require 'active_support/all'
require 'active_record'
require 'action_controller'
require 'active_job'
require 'global_id'
require 'sqlite3'
require 'active_record/destroy_association_async_job'
require_relative 'storage'

module Conformance
  # Sets the frameworks up as their own railties would, and has Rails load an application into them.
  module Framework
    SETTINGS = { eager_load: false, cache_classes: true, logger: Logger.new(nil), cache_store: :null_store,
                 secret_key_base: 'generated',
                 active_storage: ActiveSupport::InheritableOptions.new(service: :disk) }.freeze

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
        silence
        Time.singleton_class.prepend(StoppedClock)
        SecureRandom.singleton_class.prepend(Counted)
        GlobalID.app = 'generated'
        ActiveRecord::Base.include(GlobalID::Identification)
        ActiveRecord::Base.destroy_association_async_job = ActiveRecord::DestroyAssociationAsyncJob
        ActiveRecord::Migration.verbose = false
        ActiveJob::Base.logger = Logger.new(nil)
        ActiveJob::Base.queue_adapter = :test
        Storage.prepare
      end

      # Returns its routes, as a Rack application.
      def boot(folder, domain)
        load_defaults(folder, domain.defaults)
        ActiveRecord::Base.establish_connection(adapter: 'sqlite3', database: ':memory:')
        make_tables(File.join(folder, 'db'), ActiveRecord::Base.connection, domain.extras)
        Storage.keep_files_in(File.join(folder, 'storage'))
        Extras.require_gems(domain.extras)
        AASM::Configuration.hide_warnings = true if domain.has?(:aasm)
        require_local_gems(folder)
        # Rails takes the nearest folder that has this file for the root.
        FileUtils.touch(File.join(folder, 'config.ru'))
        load File.join(folder, 'config/application.rb')
        SETTINGS.each { |name, value| Rails.application.config.public_send("#{name}=", value) }
        Rails.application.initialize!
        Rails.autoloaders.main.eager_load
        Rails.application.routes
      end

      private

      def silence
        deprecators = ActiveRecord.respond_to?(:deprecator) ? [ActiveRecord, ActiveSupport].map(&:deprecator) : nil
        (deprecators || [ActiveSupport::Deprecation]).each { |each| each.silenced = true }
        $VERBOSE = nil
      end

      def load_defaults(folder, version)
        settings = ActiveSupport::OrderedOptions.new.tap { _1.encryption = ActiveSupport::OrderedOptions.new }
        config = Rails::Application::Configuration.new(Pathname(folder))
        config.define_singleton_method(:active_record) { settings }
        config.load_defaults(version)
        settings.each do |name, value|
          [ActiveRecord, ActiveRecord::Base].find { _1.respond_to?("#{name}=") }&.public_send("#{name}=", value)
        end
      end

      # As Bundler would.
      def require_local_gems(folder)
        Dir[File.join(folder, '**/*.gemspec')].each do |path|
          $LOAD_PATH.unshift(File.join(File.dirname(path), 'lib'))
          require File.basename(path, '.gemspec')
        end
      end

      def make_tables(folder, connection, extras)
        if extras.include?(:migrations)
          ActiveRecord::MigrationContext.new(File.join(folder, 'migrate'), *connection.try(:schema_migration)).migrate
        else
          load File.join(folder, 'schema.rb')
        end
        dump_structure(folder, connection) if extras.include?(:structure)
        never_reuse_ids(connection)
      end

      def dump_structure(folder, connection)
        statements = connection.select_values('SELECT sql FROM sqlite_master WHERE sql IS NOT NULL')
        FileUtils.rm_f(File.join(folder, 'schema.rb'))
        File.write(File.join(folder, 'structure.sql'), statements.map { |sql| "#{sql};\n" }.join)
      end

      # Adding a foreign key makes the table again, without `AUTOINCREMENT`.
      def never_reuse_ids(connection)
        connection.execute('PRAGMA writable_schema = ON')
        connection.execute(<<~SQL)
          UPDATE sqlite_master SET sql = replace(sql, 'integer NOT NULL PRIMARY KEY', 'integer PRIMARY KEY AUTOINCREMENT')
        SQL
        connection.execute("PRAGMA schema_version = #{connection.select_value('PRAGMA schema_version') + 1}")
        connection.execute('PRAGMA writable_schema = RESET')
      end
    end
  end
end
