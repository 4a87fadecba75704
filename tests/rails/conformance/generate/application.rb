# frozen_string_literal: true

require_relative 'dice'
require_relative 'text'
require_relative 'domain'
require_relative 'tables'
require_relative 'associations'
require_relative 'schema_file'
require_relative 'validations'
require_relative 'callbacks'
require_relative 'model_files'
require_relative 'routines'
require_relative 'controller_files'
require_relative '../grammar/grammar'

module Conformance
  # The application that a seed stands for.
  class Application
    include Text

    attr_reader :domain, :endpoints, :files

    def initialize(dice)
      @domain = Tables.new(dice).domain
      grammar = Grammar.new(dice, domain)
      models = domain.models.map { |model| ModelFiles.new(dice, grammar, domain, model) }.each(&:declare)
      @files = skeleton.merge(*models.map(&:files), Routines.new(dice, grammar, domain).files)
      controllers = ControllerFiles.new(dice, grammar, domain)
      @files.merge!(controllers.files)
      @files['config/initializers/attachments.rb'] = hooks(dice, grammar) if domain.attachments? && dice.chance(50)
      @endpoints = controllers.endpoints
    end

    def write(folder)
      files.each do |name, source|
        path = File.join(folder, name)
        FileUtils.mkdir_p(File.dirname(path))
        File.write(path, "#{source}\n")
      end
    end

    private

    def skeleton
      settings = nest('class Application < Rails::Application', "config.load_defaults #{domain.defaults}")
      current = nest('class Current < ActiveSupport::CurrentAttributes', 'attribute :user') if domain.current
      { 'db/schema.rb' => SchemaFile.source(domain), 'Gemfile.lock' => lock_file,
        'config/application.rb' => nest('module Generated', settings),
        'app/models/application_record.rb' => nest('class ApplicationRecord < ActiveRecord::Base',
                                                   'self.abstract_class = true'),
        'lib/tasks/types.rake' => typing_task,
        'app/models/current.rb' => current, 'app/errors/refusal.rb' => nest('class Refusal < StandardError') }.compact
    end

    # A polymorphic key is assumed to have the types that the code gives it, so some code gives it all of them.
    def typing_task
      writes = domain.models.flat_map do |model|
        model.keys.select(&:one_way).flat_map do |key|
          key.targets.map do |target|
            given = { key.type_column => target.name.inspect, key.column => "#{target.name}.unscoped.take!.id" }
            "#{model.name}.unscoped.update_all(#{pairs(given)})"
          end
        end
      end
      nest('task types: :environment do', writes) if writes.any?
    end

    # Callbacks for the models of Active Storage and Action Text.
    def hooks(dice, grammar)
      events = %w[before_save after_create after_save before_destroy after_destroy after_commit after_create_commit]
      lines(dice.several(%w[active_storage_attachment action_text_rich_text], 1..2).map do |model|
        code = grammar.within(Scope.of(saves: [], destroys: []).inner, &:write)
        nest("ActiveSupport.on_load(:#{model}) do", nest("#{dice.pick(events)} do", code))
      end)
    end

    def lock_file
      gems = %w[actionpack activejob activerecord rails].map { |name| "    #{name} (#{ActiveRecord::VERSION::STRING})" }
      lines('GEM', '  specs:', gems, '', 'DEPENDENCIES', '  rails')
    end
  end
end
