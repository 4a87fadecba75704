# frozen_string_literal: true

# Usage: ruby main.rb FOLDER FIRST_SEED COUNT
#
# Writes each seed's application to FOLDER/SEED, runs it on Rails, and leaves what happened in trials.json beside it.
# Prints each seed once its process has ended, with or without that file. src/conformance judges the results.

require 'etc'
require 'fileutils'
require 'json'
require_relative 'run/trials'
require_relative 'generate/application'

module Conformance
  # One process for each application, forked from one that has Rails loaded.
  module Main
    class << self
      def run(root, seeds)
        Extras.missing.each { |name| warn "`#{name}` is not installed, so no application uses it" }
        Framework.prepare
        preload
        running = {}
        seeds.each do |seed|
          puts running.delete(Process.wait) if running.size >= Etc.nprocessors
          running[in_child { try(seed, File.join(root, seed.to_s)) }] = seed
        end
        puts running.delete(Process.wait) until running.empty?
      end

      private

      def in_child
        fork do
          yield
          # Freeing all of Rails would take longer than the work.
          exit!(0)
        end
      end

      def try(seed, folder)
        dice = Dice.new(seed)
        application = Application.new(dice)
        application.write(folder)
        File.write(File.join(folder, 'trials.json'), JSON.generate(Trials.new(dice, application, folder).run))
      end

      # Rails loads most of itself on first use, which each child would otherwise pay for.
      def preload
        require 'active_record/connection_adapters/sqlite3_adapter'
        require 'rack/mock'
        [ActiveSupport, ActiveModel, ActiveRecord, ActionDispatch, AbstractController].each(&:eager_load!)
        [ActiveRecord::Associations, ActiveRecord::Associations::Builder, ActiveRecord::Associations::JoinDependency,
         ActiveRecord::ConnectionAdapters].each { |space| space.constants.each { space.const_get(_1) } }
        %i[Schema SchemaMigration InternalMetadata StatementCache].each { |name| ActiveRecord.const_get(name) }
        Class.new(ActionController::Base) { def show = head(:ok) }.action(:show).call(Rack::MockRequest.env_for('/'))
        ActionDispatch::Routing::RouteSet.new.draw { resources :preloads }
        I18n.t('errors.messages.blank')
        GC.start
      end
    end
  end
end

$stdout.sync = true
first, count = ARGV.drop(1).map { |argument| Integer(argument) }
Conformance::Main.run(File.expand_path(ARGV.fetch(0)), first...(first + count))
