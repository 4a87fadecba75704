# Gems: cancancan cancan
# Anything may be allowed or refused. An ability is followed for what it writes, and what it gives a new record.
module CanCan
  class Error < StandardError; end
  class AccessDenied < Error; end
  class AuthorizationNotPerformed < Error; end

  FILTER_OPTIONS = %i[only except if unless prepend].freeze

  module Ability
    include Coexec::Sealed

    @classes = []

    #: (Class) -> void
    def self.included(base) = @classes << base

    #: () -> bool
    def self.may_write? = @classes.any? { |each| Coexec.can_write?(each) }

    # The subjects of each rule that has a hash of conditions, with that hash.
    #: () -> Array[[untyped, Hash[Symbol, untyped]]]
    def __rules = @__rules ||= []

    #: (?untyped, ?untyped, *untyped) ?{ (untyped) -> boolish } -> void
    def can(_action = nil, subjects = nil, *others, &block)
      cannot(&block)
      __rules << [subjects, others.last] if others.last.is_a?(Hash)
    end

    #: (*untyped) ?{ (untyped) -> boolish } -> void
    def cannot(*, &block) = Coexec.gap_if_writing("a rule of an ability that may write", block)

    #: (Ability) -> self
    def merge(other) = tap { __rules.concat(other.__rules) }

    #: (untyped, untyped, *untyped) -> untyped
    def authorize!(_action, subject, *) = Coexec.maybe ? subject : raise(AccessDenied)

    inert :can?, :cannot?, gives: :maybe
    inert :alias_action, :clear_aliased_actions, :aliased_actions, :permissions, :permitted_attributes
  end

  # Stands for an ability that is not in the application.
  class AnyAbility
    include Ability
  end

  # What `load_resource` does in one request.
  class Loader
    #: (ActionController::Metal, Symbol?, Hash[Symbol, untyped]) -> void
    def initialize(controller, name, options)
      @controller = controller
      @action = controller.action_name.to_sym
      @options = options
      own = controller.controller_name.singularize
      @name = name&.to_s || own
      @is_parent = options.fetch(:parent) { @name != own }
      @id = controller.params[options[:id_param] || (@is_parent ? "#{@name}_id" : :id)]
    end

    #: () -> void
    def load
      slot = "@#{@options[:instance_name] || @name}"
      return fill(slot) { build } if !@is_parent && [:new, :create, *@options[:new]].include?(@action)
      return fill(slot) { find } if @is_parent || @options[:singleton] || member?

      # Nothing is loaded if a rule has a block.
      fill(slot.pluralize) { base.all.having if Coexec.maybe }
    end

    #: () -> boolish
    def member? = ![:index, *@options[:collection]].include?(@action) && (@id || @controller.params[:id])

    #: (String) { () -> untyped } -> void
    def fill(slot)
      return if @options[:class] == false || @controller.instance_variable_get(slot)

      @controller.instance_variable_set(slot, yield)
    end

    #: () -> untyped
    def model
      given = @options[:class]
      return given.is_a?(String) ? given.constantize : given if given

      nested = [*@controller.controller_path.split("/")[0..-2], @name].join("/").singularize
      Object.__constant(nested.camelize) || Object.__constant(@name.camelize) || Coexec.anything
    end

    #: (Symbol) -> untyped
    def parent(name)
      slot = "@#{name}"
      @controller.instance_variable_defined?(slot) ? @controller.instance_variable_get(slot) : @controller.try(name)
    end

    #: () -> Symbol?
    def parent_name = Array(@options[:through]).detect { |name| parent(name) }

    #: () -> untyped
    def base
      return model unless @options[:through]

      Coexec.cases(parent_name) do |name|
        raise AccessDenied unless name || @options[:shallow]

        name && !@options[:singleton] ? parent(name).send(@options[:through_association] || @name.pluralize) : model
      end
    end

    #: () -> untyped
    def find
      return parent(parent_name).send(@name) if @options[:singleton] && parent_name
      return if @id.blank?

      @options[:find_by] ? base.send("find_by_#{@options[:find_by]}!", @id) : base.find(Coexec.one_id(@id))
    end

    #: () -> untyped
    def build
      given = attributes
      record = base.new(given || {})
      record.send("#{parent_name}=", parent(parent_name)) if @options[:singleton] && parent_name
      assign_conditions(record, given)
      record
    end

    #: () -> untyped
    def attributes
      keys = [@options[:instance_name], @options[:class], @name].compact.map { |key| key.to_s.underscore.tr("/", "_") }
      sent = keys.filter_map { |key| @controller.params[key] }.first
      names = [@options[:param_method], "#{@action}_params", "#{@name}_params", :resource_params].compact
      method = names.detect { |name| name.is_a?(Proc) || @controller.respond_to?(name, true) }
      return Coexec.gap("code in a string") if @options[:param_method].is_a?(String)
      return sent unless method && (@action == :create || sent.present? || Coexec.maybe)

      method.is_a?(Proc) ? method.call(@controller) : @controller.send(method)
    end

    # The conditions of the rules that apply fill in what the request leaves out.
    #: (untyped, untyped) -> void
    def assign_conditions(record, given)
      ability = @controller.current_ability
      return Coexec.gap("an ability that is not in the application") if ability.is_a?(AnyAbility)

      ability.__rules.each do |subjects, pairs|
        next unless Array.wrap(subjects).any? { |each| each.is_a?(Module) ? record.is_a?(each) : each == :all }

        pairs.each do |name, value|
          is_single = Coexec.data?(value) || !value.is_a?(Enumerable)
          record.send("#{name}=", value) if is_single && !given&.key?(name) && Coexec.maybe
        end
      end
    end
  end
end

class ActionController::Metal
  class << self
    #: (*Symbol, **untyped) -> void
    def load_resource(*names, **options)
      before_action(**options.slice(*CanCan::FILTER_OPTIONS)) do
        CanCan::Loader.new(self, names.first, options).load unless __skips_loading?(names.first)
      end
    end

    #: (*Symbol, **untyped) -> void
    def authorize_resource(*, **options) = before_action(**options.slice(*CanCan::FILTER_OPTIONS)) { __authorize }

    #: (*Symbol, **untyped) -> void
    def load_and_authorize_resource(*names, **options)
      before_action(**options.slice(*CanCan::FILTER_OPTIONS)) do
        CanCan::Loader.new(self, names.first, options).load unless __skips_loading?(names.first)
        __authorize
      end
    end

    #: (*Symbol, **untyped) -> void
    def skip_load_resource(*names, **options) = instance_variable_set("@__skip_load_#{names.first}", options)
    alias skip_load_and_authorize_resource skip_load_resource

    inert :skip_authorize_resource, :check_authorization, :skip_authorization_check
  end

  #: () -> CanCan::Ability
  def current_ability
    @current_ability ||= (Object.__constant("Ability") || CanCan::AnyAbility).new(try(:current_user))
  end

  #: (untyped, untyped, *untyped) -> untyped
  def authorize!(_action, subject, *) = can? ? subject : raise(CanCan::AccessDenied)

  #: (*untyped) -> bool
  def can?(*)
    CanCan::Ability.may_write? ? current_ability : try(:current_user)
    Coexec.maybe
  end
  alias cannot? can?

  #: () -> void
  def __authorize = (raise CanCan::AccessDenied unless can?)

  #: (Symbol?) -> boolish
  def __skips_loading?(name)
    skips = Coexec.setting(self, "@__skip_load_#{name}")
    action = action_name.to_sym
    skips && (skips[:only] ? Array(skips[:only]).include?(action) : !Array(skips[:except]).include?(action))
  end
end

class ActiveRecord::Base
  #: (*untyped) -> ActiveRecord::Relation
  def self.accessible_by(*) = all.having
end
