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
        'app/models/current.rb' => current, 'app/errors/refusal.rb' => nest('class Refusal < StandardError') }.compact
    end

    def lock_file
      gems = %w[actionpack activejob activerecord rails].map { |name| "    #{name} (#{ActiveRecord::VERSION::STRING})" }
      lines('GEM', '  specs:', gems, '', 'DEPENDENCIES', '  rails')
    end
  end
end
