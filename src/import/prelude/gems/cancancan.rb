# Gems: cancancan cancan
# Abilities are not followed, so anything may be allowed or refused.
module CanCan
  class Error < StandardError; end
  class AccessDenied < Error; end
  class AuthorizationNotPerformed < Error; end

  module Ability
    include Coexec::Sealed

    %i[can cannot alias_action merge].each { |name| define_method(name) { |*, **| nil } }
    inert :can?, :cannot?, gives: :maybe
    def authorize!(_action, subject, *) = Coexec.maybe ? subject : raise(AccessDenied)
  end

  # What `load_resource` does in one request.
  class Loader
    def initialize(controller, name, options)
      @controller = controller
      @action = controller.action_name.to_sym
      @options = options
      own = controller.controller_name.singularize
      @name = name&.to_s || own
      @is_parent = options.fetch(:parent) { @name != own }
      @id = controller.params[options[:id_param] || (@is_parent ? "#{@name}_id" : :id)]
    end

    def load
      is_new = !@is_parent && [:new, :create, *@options[:new]].include?(@action)
      is_one = @is_parent || is_new || @options[:singleton] || (![:index, *@options[:collection]].include?(@action) && @id)
      slot = "@#{(@options[:instance_name] || @name).to_s.then { |name| is_one ? name : name.pluralize }}"
      return if @controller.instance_variable_get(slot) || !model

      @controller.instance_variable_set(slot, is_new ? build : is_one ? find : (base.all.having if Coexec.maybe))
    end

    def model
      given = @options[:class]
      return given.is_a?(String) ? given.constantize : given unless given.nil?

      Object.__constant([*@controller.controller_path.split("/")[0..-2], @name].join("/").camelize) || Object.__constant(@name.camelize)
    end

    def parent(name) = @controller.instance_variable_defined?("@#{name}") ? @controller.instance_variable_get("@#{name}") : @controller.try(name)
    def parent_name = Array(@options[:through]).detect { |name| parent(name) }

    def base
      return model if !@options[:through] || @options[:singleton] || (@options[:shallow] && !parent_name)
      raise AccessDenied unless parent_name

      parent(parent_name).send(@options[:through_association] || @name.pluralize)
    end

    def find
      return parent(parent_name).send(@name) if @options[:singleton] && parent_name
      return if @id.blank?

      @options[:find_by] ? base.all.having.take! : base.find(Coexec.one_id(@id))
    end

    def build
      names = [*@options[:param_method], "#{@action}_params", "#{@name}_params", :resource_params]
      method = names.detect { |name| name.is_a?(Proc) || @controller.respond_to?(name) }
      is_given = @action == :create || @controller.params[@name].present?
      record = base.new(is_given && method && (method.is_a?(Proc) ? method.call(@controller) : @controller.send(method)) || nil)
      record.send("#{parent_name}=", parent(parent_name)) if @options[:singleton] && parent_name
      # The conditions of an ability fill in what the request leaves out.
      record.__columns.each { |name| record[name] = Coexec.unknown if !record.attribute_changed?(name) && Coexec.maybe } if record.is_a?(ActiveRecord::Base)
      record
    end
  end
end

class ActionController::Metal
  class << self
    def load_resource(name = nil, **options)
      before_action(**options.slice(:only, :except, :if, :unless, :prepend)) do
        skips = Coexec.setting(self, "@__skip_load_#{name}")
        is_skipped = skips && (skips[:only] ? Array(skips[:only]).include?(action_name.to_sym) : !Array(skips[:except]).include?(action_name.to_sym))
        CanCan::Loader.new(self, name, options).load unless is_skipped
      end
    end

    def authorize_resource(_name = nil, **options) = before_action(**options.slice(:only, :except, :if, :unless, :prepend)) { authorize!(nil, nil) }
    def load_and_authorize_resource(...) = load_resource(...).then { authorize_resource(...) }
    def skip_load_resource(name = nil, **options) = instance_variable_set("@__skip_load_#{name}", options)
    alias skip_load_and_authorize_resource skip_load_resource

    inert :skip_authorize_resource, :check_authorization, :skip_authorization_check
  end

  def current_ability = Coexec::Silent.new
  def authorize!(_action, subject, *) = Coexec.maybe ? subject : raise(CanCan::AccessDenied)

  inert :can?, :cannot?, gives: :maybe
end

class ActiveRecord::Base
  def self.accessible_by(*) = all.having
end
