# frozen_string_literal: true

module Conformance
  # A routed action. `inputs` maps the request parameters that it and its filters read to their types.
  Endpoint = Struct.new(:controller, :name, :verb, :path, :inputs, :source, keyword_init: true)

  # Writes a controller, its parent and the routes.
  class ControllerFiles
    include Text

    VERBS = { 'create' => 'post', 'update' => 'patch', 'destroy' => 'delete', 'merge' => 'post',
              'archive' => 'put' }.freeze

    attr_reader :endpoints

    def initialize(dice, grammar, domain)
      @dice = dice
      @grammar = grammar
      @domain = domain
      @model = dice.pick(domain.models)
      @controller = "#{@model.name.pluralize}Controller"
      @names = VERBS.keys & dice.several(VERBS.keys, 3..4)
      @shared_inputs = {}
      @helpers = []
    end

    def files
      @loaded = @dice.chance(55) ? @dice.several(@names - ['create'], 1..3) : []
      filters = [(loader if @loaded.any?), Array.new(@dice.weighted(0 => 6, 1 => 3, 2 => 1)) { |n| filter(n) },
                 (rescuer if @dice.chance(15)),
                 ('after_action :verify_authorized' if @domain.policies.any? && @dice.chance(15))]
      @endpoints = @names.map { |name| endpoint(name) }
      source = nest("class #{@controller} < ApplicationController", filters, @endpoints.map(&:source),
                    (['private', @helpers] if @helpers.any?))
      { "app/controllers/#{@controller.underscore}.rb" => source, 'config/routes.rb' => routes,
        'app/controllers/application_controller.rb' => parent }
    end

    private

    def held = Expr.record("@#{@model.singular}", @model)
    def member?(name) = name != 'create'

    def parent
      nest('class ApplicationController < ActionController::Base',
           (PolicyFiles.controller_code(@domain) if @domain.policies.any?), (authentication if @domain.current))
    end

    def authentication
      ['before_action :authenticate', 'private',
       nest('def authenticate', "Current.user = User.find_by(#{@domain.user.primary_key}: session[:user_id])",
            ('head :unauthorized unless Current.user' if @dice.chance(60)))]
    end

    def loader
      @helpers << nest("def set_#{@model.singular}", "#{held} = #{@model.name}.find(params[:id])")
      "before_action :set_#{@model.singular}, #{only(@loaded)}"
    end

    def only(names)
      names != @names && @dice.chance(30) ? "except: %i[#{(@names - names).join(' ')}]" : "only: %i[#{names.join(' ')}]"
    end

    def filter(number)
      kind = @dice.weighted(guard: 4, before: 2, after: 2, around: 2)
      sees_record = @loaded.any? && @dice.chance(65)
      scope = Scope.of(*([held] if sees_record), inputs: @shared_inputs, exit: 'return').inner
      @helpers << nest("def filter#{number}", @grammar.within(scope) { |it| filter_code(it, kind) })
      condition = "if: -> { #{@grammar.within(Scope.of(inputs: @shared_inputs), &:condition)} }" if @dice.chance(15)
      "#{kind == :guard ? :before : kind}_action " +
        list(":filter#{number}", only(sees_record ? @loaded : @dice.several(@names, 1..3)), condition)
    end

    def filter_code(grammar, kind)
      return "#{@dice.one_of('head :forbidden', 'redirect_to "/"')} if #{grammar.condition}" if kind == :guard
      return grammar.write unless kind == :around

      case @dice.weighted(transaction: 3, ensure: 1, after: 1)
      when :transaction
        nest('ActiveRecord::Base.transaction do', 'yield',
             ("raise ActiveRecord::Rollback if #{grammar.condition}" if @dice.chance(40)))
      when :ensure then lines('begin', indent('yield'), 'ensure', indent(grammar.write), 'end')
      when :after then lines('yield', grammar.write)
      end
    end

    def rescuer
      code = @grammar.within(Scope.of(inputs: @shared_inputs), &:write) if @dice.chance(70)
      @helpers << nest('def recover', code, 'head :unprocessable_entity')
      "rescue_from #{@grammar.rescued}, with: :recover"
    end

    def endpoint(name)
      inputs = @shared_inputs.dup
      inputs['id'] = Type.new(:id, @model) if member?(name)
      scope = Scope.of(*([held] if @loaded.include?(name)), inputs:, exit: 'return head(:conflict)')
      code = @grammar.within(scope) do |grammar|
        # Every job is enqueued somewhere, since that is what gives its arguments their types.
        [(grammar.bind_record if scope.variables.empty? || @dice.chance(30)), grammar.body(1..@dice.roll(1..3)),
         (@domain.jobs.map { |job| grammar.enqueue(job) } if name == @names.last)]
      end
      path = ["/#{@model.table}", (':id' if member?(name)), (name if %w[merge archive].include?(name))].compact
      Endpoint.new(controller: @controller, name:, verb: VERBS[name], path: path.join('/'), inputs:,
                   source: nest("def #{name}", code, 'head :ok'))
    end

    def routes
      extra, usual = @endpoints.partition { |each| %w[merge archive].include?(each.name) }
      drawn = if @dice.chance(60)
                nest("resources :#{@model.table}, only: %i[#{usual.map(&:name).join(' ')}] do",
                     extra.map { |each| "#{each.verb} :#{each.name}, on: :member" })
              else
                @endpoints.map { |each| %(#{each.verb} "#{each.path}", to: "#{@model.table}##{each.name}") }
              end
      nest('Rails.application.routes.draw do', drawn)
    end
  end
end
