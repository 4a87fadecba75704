# frozen_string_literal: true

require_relative 'framework'
require_relative 'database'
require_relative 'stores'
require_relative 'inputs'
require_relative 'recorder'
require_relative 'entries'

module Conformance
  # Runs every way into one application from several stores.
  class Trials
    STORES = 4

    # Stands in for what a session store gives.
    class Session < Hash
      def enabled? = true
      def loaded? = true
    end

    def initialize(dice, application, folder)
      @dice = dice
      @application = application
      @domain = application.domain
      @routes = Framework.boot(folder, @domain)
      @database = Database.new(@domain)
      @recorder = Recorder.new(@domain, folder)
      @dropped = 0
    end

    def run
      stores = Stores.new(@dice, @domain, @database)
      { samples: Array.new(STORES) { sample(stores.draw) }, dropped: @dropped }
    end

    private

    def sample(rows)
      @rows = rows
      @inputs = Inputs.new(@dice, rows)
      @database.restore(rows)
      @before = @database.dump
      requests = @application.endpoints.flat_map { |endpoint| requests(endpoint) }
      others = @domain.jobs.map { |job| perform(job) } + @dice.several(@domain.models, 2..2).map { destroy(_1) }
      others += @application.entries.map { |entry| enter(entry) }
      { before: @before, trials: (requests + others).compact }
    end

    def trial(actions, source, parameters, &)
      writes = @database.writes
      outcome = @recorder.record(&)
      @dropped += 1 unless outcome
      connection = ActiveRecord::Base.connection
      connection.rollback_transaction while connection.transaction_open?
      after = @database.writes == writes ? @before : @database.dump.tap { @database.restore(@rows) }
      outcome&.merge(actions:, source:, parameters: JSON.generate(parameters), after: (after unless after == @before))
    end

    # A second try is worth most where the first wrote nothing.
    def requests(endpoint)
      first = request(endpoint)
      [first, (request(endpoint) if first && !first[:after] && endpoint.inputs.any?)]
    end

    def request(endpoint)
      parameters = @inputs.parameters(endpoint.inputs.except('id'))
      id = endpoint.inputs['id']&.then { |type| @inputs.id(type.model) }
      session = @domain.session? ? Session[user_id: @inputs.id(@domain.user)] : Session.new
      environment = Rack::MockRequest.env_for(endpoint.path.sub(':id', id.to_s),
                                              method: endpoint.verb, input: JSON.generate(parameters),
                                              'CONTENT_TYPE' => 'application/json', 'rack.session' => session)
      shown = { id:, **parameters, session: session.presence }.reject { |name, given| name.is_a?(Symbol) && given.nil? }
      trial(["#{endpoint.controller}##{endpoint.name}"], endpoint.source, shown) do
        status, headers, = @routes.call(environment)
        abort "no route to #{endpoint.path}" if status == 404 && headers.keys.map(&:downcase).include?('x-cascade')
      end
    end

    def perform(job)
      given = job.parameters.map { |type| type.model ? @inputs.existing_id(type.model) : @inputs.plain(type.kind) }
      return if given.include?(nil)

      trial(["#{job.name}#perform"], @application.sources["app/jobs/#{job.name.underscore}.rb"], given) do
        arguments = job.parameters.zip(given).map { |type, each| type.kind == :record ? find(type.model, each) : each }
        job.name.constantize.perform_now(*arguments)
      end
    end

    def enter(entry)
      given = entry.inputs.transform_values { (_1.model ? @inputs.id(_1.model) : @inputs.plain(_1.kind)).to_s }
      trial([entry.action], entry.source, given) { Entries.public_send(entry.kind, given) }
    end

    # A subclass may have an action of its own, or share its parent's.
    def destroy(model)
      row = @dice.pick(@rows[model.table]) or return
      actions = [row['type'], model.name].compact.map { |name| "#{name}.destroy" }
      id = row[model.primary_key]
      trial(actions, @application.sources["app/models/#{model.singular}.rb"], { id: }) { find(model, id).destroy }
    end

    def find(model, id) = model.name.constantize.unscoped.find(id)
  end
end
