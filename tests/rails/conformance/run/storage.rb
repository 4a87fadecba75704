# frozen_string_literal: true

require 'action_text'
require 'active_storage'
require 'active_storage/attached'
require 'active_storage/reflection'
require 'active_storage/service/registry'
require 'zeitwerk'

module Conformance
  # Does what the engines of Active Storage and Action Text would.
  module Storage
    # As `isolate_namespace` leaves a module.
    module Isolated
      def table_name_prefix = "#{name.underscore}_"
    end

    class << self
      def prepare
        ActiveRecord::Base.include(ActiveStorage::Attached::Model, ActiveStorage::Reflection::ActiveRecordExtensions,
                                   ActionText::Attribute)
        ActiveRecord::Reflection.singleton_class.prepend(ActiveStorage::Reflection::ReflectionExtension)
        ActiveStorage.replace_on_assign_to_many = true if ActiveStorage.version < Gem::Version.new('7.1')
        [ActiveStorage, ActionText].each { |engine| engine.extend(Isolated) }
        skip_views
        loader = Zeitwerk::Loader.new
        %w[activestorage/app/models activestorage/app/jobs actiontext/app/models].each do |path|
          name, folder = path.split('/', 2)
          loader.push_dir(File.join(Gem.loaded_specs.fetch(name).full_gem_path, folder))
        end
        loader.setup
      end

      def keep_files_in(root)
        ActiveSupport.on_load(:active_storage_blob) do
          self.services = ActiveStorage::Service::Registry.new(disk: { service: 'Disk', root: })
          self.service = services.fetch(:disk)
        end
      end

      private

      # A rich text is neither laid out nor sanitised.
      def skip_views
        ActionText.const_set(:ContentHelper, Module.new)
        ActionText::Content.define_singleton_method(:render) { |given| given.dig(:locals, :content).to_html }
      end
    end
  end
end
