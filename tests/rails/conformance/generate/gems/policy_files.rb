# frozen_string_literal: true

module Conformance
  # Writes the policies of `pundit`, and what a controller needs to use them.
  class PolicyFiles
    include Text

    QUERIES = ControllerFiles::VERBS.keys.map { |name| "#{name}?" }.freeze

    def self.controller_code(domain)
      user = "User.find_by(#{domain.user.primary_key}: session[:user_id])"
      ["include Pundit#{'::Authorization' if Extras.since?(:pundit, '2.2')}",
       Text.nest('def current_user', domain.current ? 'Current.user' : "@current_user ||= #{user}")]
    end

    def initialize(dice, grammar, domain)
      @dice = dice
      @grammar = grammar
      @domain = domain
    end

    def files
      own = @domain.models.flat_map do |model|
        [[model.name, policy(model)],
         *model.subclasses.map { |name| [name, nest("class #{name}Policy < #{model.name}Policy", query(model))] }]
      end
      [['Application', base], *own].to_h.transform_keys { |name| "app/policies/#{name.underscore}_policy.rb" }
    end

    private

    def holder(part)
      ["attr_reader :user, :#{part}", nest("def initialize(user, #{part})", '@user = user', "@#{part} = #{part}")]
    end

    def base
      nest('class ApplicationPolicy', holder('record'), QUERIES.map { |name| nest("def #{name}", 'user.present?') },
           nest('class Scope', holder('scope'), nest('def resolve', 'scope.all')))
    end

    def user = Expr.record('user', @domain.user, nullable: true)

    def policy(model)
      form = @domain.policies[model] = @grammar.within(Scope.of) { |it| it.form(model, creating: false) }
      nest("class #{model.name}Policy < ApplicationPolicy", Array.new(@dice.roll(1..3)) { query(model) },
           nest('def permitted_attributes', "[#{@grammar.permitted(form)}]"),
           nest('class Scope < ApplicationPolicy::Scope', (resolve(model) if @dice.chance(85))))
    end

    def query(model)
      @grammar.within(Scope.of(user, Expr.record('record', model)).inner) do |it|
        nest("def #{@dice.pick(QUERIES)}", (it.write if @dice.chance(20)), it.condition)
      end
    end

    def resolve(model)
      @grammar.within(Scope.of(user)) do |it|
        rows = "scope.#{it.refinement(model)}"
        nest('def resolve', @dice.chance(40) ? "(#{it.column_test(user)}) ? scope.all : #{rows}" : rows)
      end
    end
  end
end
