# frozen_string_literal: true

require_relative 'dice'
require_relative 'text'
require_relative 'domain'
require_relative 'extras'
require_relative 'gems/soft_deletion'
require_relative 'gems/state_machine'
require_relative 'tables'
require_relative 'associations'
require_relative 'schema_file'
require_relative 'migration_files'
require_relative 'validations'
require_relative 'callbacks'
require_relative 'model_files'
require_relative 'routines'
require_relative 'controller_files'
require_relative 'gems/policy_files'
require_relative 'entry_files'
require_relative 'layout'
require_relative '../grammar/grammar'

module Conformance
  # The application that a seed stands for.
  class Application
    include Text

    # `sources` are by their usual paths, wherever the layout puts them.
    attr_reader :domain, :endpoints, :entries, :sources

    def initialize(dice)
      @domain = Tables.new(dice).domain
      grammar = Grammar.new(dice, domain)
      models = domain.models.map { |model| ModelFiles.new(dice, grammar, domain, model) }.each(&:declare)
      @sources = skeleton(dice).merge(*models.map(&:files), Routines.new(dice, grammar, domain).files)
      @sources.merge!(PolicyFiles.new(dice, grammar, domain).files) if domain.has?(:pundit)
      controllers = ControllerFiles.new(dice, grammar, domain)
      @sources.merge!(controllers.files)
      @sources['config/initializers/attachments.rb'] = hooks(dice, grammar) if domain.attachments? && dice.chance(50)
      @entries = EntryFiles.new(dice, grammar, domain).entries.each { |entry| @sources[entry.path] = entry.source }
      decorators = domain.has?(:decorator) ? dice.several(models, 1..2).to_h(&:decorator) : {}
      @layout = Layout.new(dice.extras, domain, @sources, decorators)
      @endpoints = controllers.endpoints.each { _1.controller = [*@layout.namespace, _1.controller].join('::') }
    end

    def write(folder)
      @layout.files.each do |name, source|
        path = File.join(folder, name)
        FileUtils.mkdir_p(File.dirname(path))
        File.write(path, "#{source}\n")
      end
    end

    private

    def skeleton(dice)
      current = nest('class Current < ActiveSupport::CurrentAttributes', 'attribute :user') if domain.current
      { **schema(dice),
        'app/models/application_record.rb' => nest('class ApplicationRecord < ActiveRecord::Base',
                                                   'self.abstract_class = true'),
        'lib/tasks/types.rake' => typing_task,
        'app/models/current.rb' => current, 'app/errors/refusal.rb' => nest('class Refusal < StandardError') }.compact
    end

    def schema(dice)
      return MigrationFiles.new(dice.extras, domain).files if domain.has?(:migrations)

      { 'db/schema.rb' => SchemaFile.source(domain) }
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
  end
end
