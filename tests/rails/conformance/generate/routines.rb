# frozen_string_literal: true

module Conformance
  # Writes service objects and jobs. Each can call only what was drawn before it, so none recurses.
  class Routines
    include Text

    def self.parameters(dice, domain, range)
      Array.new(dice.roll(range)) do |number|
        model = dice.pick(domain.models)
        kind = dice.weighted(record: 6, id: 2, (number.zero? ? :record : dice.pick(model.columns).type) => 4)
        type = %i[record id].include?(kind) ? Type.new(kind, model) : Type.new(kind)
        Expr.new("given_#{[type.model&.singular, (kind unless kind == :record)].compact.join('_')}", type)
      end.uniq(&:code)
    end

    def initialize(dice, grammar, domain)
      @dice = dice
      @grammar = grammar
      @domain = domain
    end

    def files = { **(@dice.chance(30) ? service : {}), **(@dice.chance(30) ? job : {}) }

    private

    def body(variables) = @grammar.within(Scope.of(*variables, exit: 'return').inner) { |it| it.body(1..3) }

    def service
      parameters = Routines.parameters(@dice, @domain, 1..2)
      names = parameters.join(', ')
      readers = @dice.chance(50)
      code = body(parameters.map { |each| Expr.new("#{'@' unless readers}#{each}", each.type) })
      @domain.services << Routine.new('Reorganize', parameters.map(&:type))
      { 'app/services/reorganize.rb' =>
        nest('class Reorganize', ("attr_reader #{list(parameters.map { |each| ":#{each}" })}" if readers),
             nest("def self.call(#{names})", "new(#{names}).call"),
             nest("def initialize(#{names})", parameters.map { |each| "@#{each} = #{each}" }), nest('def call', code)) }
    end

    def job
      parameters = Routines.parameters(@dice, @domain, 0..2)
      code = body(parameters)
      @domain.jobs << Routine.new('CleanupJob', parameters.map(&:type))
      { 'app/jobs/application_job.rb' => nest('class ApplicationJob < ActiveJob::Base'),
        'app/jobs/cleanup_job.rb' =>
          nest('class CleanupJob < ApplicationJob', ('discard_on ActiveRecord::RecordNotFound' if @dice.chance(15)),
               nest("def perform(#{parameters.join(', ')})", code)) }
    end
  end
end
