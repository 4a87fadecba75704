# Gems: devise
# The controllers that an application inherits from. Each serves any of the models that have its module.
module Devise
  # Which of a request's fields reach the model.
  class ParameterSanitizer
    #: (Class, Symbol, untyped) -> void
    def initialize(model, name, params)
      keys = model.authentication_keys
      @keys = keys.is_a?(Hash) ? keys.keys : keys
      @fields = params.fetch(name, {})
      @allowed = {}
      permit(:sign_in, keys: %i[password remember_me])
      permit(:sign_up, keys: %i[password password_confirmation])
      permit(:invite)
      @allowed[:accept_invitation] = %i[password password_confirmation]
      permit(:account_update, keys: %i[password password_confirmation current_password])
    end

    #: (Symbol, ?keys: Array[untyped], ?except: Array[Symbol]) ?{ (untyped) -> untyped } -> void
    def permit(form, keys: [], except: [], &block)
      @allowed[form] = block || ((@allowed[form] || @keys) + keys - except)
    end

    #: (Symbol) -> untyped
    def sanitize(form) = @allowed[form].is_a?(Proc) ? @allowed[form].call(@fields) : @fields.permit(*@allowed[form])
  end

  module Actions
    module Shared
      # Devise calls these along the way, and this model doesn't.
      PASSED_OVER = %i[
        all_signed_out? allow_params_authentication! assert_is_devise_resource! assert_reset_token_passed auth_options
        clean_up_passwords devise_i18n_options devise_mapping expire_data_after_sign_in! failed_strategy
        failure_message find_message is_flashing_format? is_navigational_format? navigational_formats
        respond_with_navigational serialize_options set_flash_message set_flash_message! set_flash_message_for_update
        set_minimum_password_length sign_in_after_change_password? sign_in_after_reset_password? signed_in_root_path
        stored_location_for translation_scope unlockable? update_needs_confirmation?
      ].freeze

      #: (String) -> untyped
      def __process(action)
        PASSED_OVER.each do |name|
          next unless Coexec.writer?(name) && Coexec.overrides?(self.class, name)

          Coexec.gap("`#{name}`, which Devise calls and which may write")
        end
        super
      end

      #: () -> true
      def devise_controller? = true

      #: () -> Symbol
      def resource_name = @__resource_name ||= Coexec.any_of(__scopes).to_sym
      alias scope_name resource_name

      #: () -> Class
      def resource_class = SCOPES[resource_name.to_s]

      #: () -> untyped
      def resource = instance_variable_get("@#{resource_name}")

      #: (untyped) -> void
      def resource=(record)
        instance_variable_set("@#{resource_name}", record)
      end

      #: () -> ActiveRecord::Base?
      def signed_in_resource = __signed_in(resource_name.to_s)

      #: () -> untyped
      def resource_params = params.fetch(resource_name, {})

      #: () -> void
      def require_no_authentication
        record = signed_in_resource if Coexec.maybe
        redirect_to after_sign_in_path_for(record) if record
      end

      #: () ?{ (untyped) -> void } -> void
      def new = self.resource = resource_class.new

      #: (*untyped) -> void
      def respond_with_navigational(*, &block) = respond_with { |format| format.any(&block) }

      #: (untyped) -> void
      def clean_up_passwords(record) = record.try(:clean_up_passwords)

      inert :successfully_sent?, gives: :maybe
      inert :set_flash_message, :set_flash_message!, :set_minimum_password_length, :find_message, :devise_mapping,
            :navigational_formats, :auth_options, :serialize_options, :expire_data_after_sign_in!,
            :after_sign_up_path_for, :after_inactive_sign_up_path_for, :after_update_path_for,
            :after_resetting_password_path_for, :after_confirmation_path_for, :after_unlock_path_for,
            :after_sending_reset_password_instructions_path_for, :after_sending_unlock_instructions_path_for,
            :after_resending_confirmation_instructions_path_for, :after_omniauth_failure_path_for

      #: () -> Array[String]
      def __scopes
        needed = self.class::NEEDS
        having = SCOPES.select { |_, model| needed.nil? || model.devise_modules.include?(needed) }
        (having.empty? ? SCOPES : having).keys
      end

      # The application may override the hook that says where to go next, and write in it.
      #: (Symbol, *untyped) -> void
      def __go_on(hook, *given)
        send(hook, *given) if Coexec.maybe
        respond_with(resource)
      end

      #: (String, Symbol) ?{ (untyped) -> void } -> void
      def __send_instructions(kind, hook)
        self.resource = resource_class.send("send_#{kind}_instructions", resource_params)
        yield resource if block_given?
        return respond_with(resource) unless successfully_sent?(resource)

        __go_on(hook, kind == "unlock" ? resource : resource_name)
      end
    end

    module Sessions
      NEEDS = nil
      ACTIONS = %w[new create destroy].freeze

      #: (Class) -> void
      def self.included(base)
        base.prepend_before_action(:require_no_authentication, only: %i[new create])
        base.prepend_before_action(:verify_signed_out_user, only: :destroy)
      end

      #: () -> void
      def verify_signed_out_user = (respond_to_on_destroy if Coexec.maybe)

      #: () ?{ (untyped) -> void } -> void
      def new
        self.resource = resource_class.new(sign_in_params)
        yield resource if block_given?
        respond_with(resource)
      end

      # What a failed attempt writes is in the model's `sign_in` action.
      #: () ?{ (untyped) -> void } -> void
      def create
        found = Coexec.maybe ? resource_class.find_for_database_authentication(sign_in_params) : signed_in_resource
        self.resource = found || raise(Warden::Halt)
        resource.after_database_authentication if Coexec.maybe
        sign_in(resource_name, resource)
        yield resource if block_given?
        __go_on(:after_sign_in_path_for, resource)
      end

      #: () ?{ () -> void } -> void
      def destroy
        Coexec.maybe ? sign_out : sign_out(resource_name)
        yield if block_given?
        respond_to_on_destroy
      end

      #: (**untyped) -> void
      def respond_to_on_destroy(**) = __go_on(:after_sign_out_path_for, resource_name)

      #: () -> untyped
      def sign_in_params = devise_parameter_sanitizer.sanitize(:sign_in)
    end

    module Registrations
      NEEDS = :registerable
      ACTIONS = %w[new create edit update destroy cancel].freeze

      #: (Class) -> void
      def self.included(base)
        base.prepend_before_action(:require_no_authentication, only: %i[new create cancel])
        base.prepend_before_action(:authenticate_scope!, only: %i[edit update destroy])
      end

      #: () ?{ (untyped) -> void } -> void
      def new
        build_resource
        yield resource if block_given?
        respond_with(resource)
      end

      #: () ?{ (untyped) -> void } -> void
      def create
        build_resource(sign_up_params)
        resource.save
        yield resource if block_given?
        return respond_with(resource) unless resource.persisted?
        return __go_on(:after_inactive_sign_up_path_for, resource) unless resource.active_for_authentication?

        sign_up(resource_name, resource)
        __go_on(:after_sign_up_path_for, resource)
      end

      # It changes a copy of its own, and not the record that `current_user` gives.
      #: () ?{ (untyped) -> void } -> void
      def update
        self.resource = resource_class.find(send("current_#{resource_name}").id)
        is_saved = update_resource(resource, account_update_params)
        yield resource if block_given?
        return respond_with(resource) unless is_saved

        bypass_sign_in(resource) if Coexec.maybe
        __go_on(:after_update_path_for, resource)
      end

      #: () ?{ (untyped) -> void } -> void
      def destroy
        resource.destroy
        Coexec.maybe ? sign_out : sign_out(resource_name)
        yield resource if block_given?
        __go_on(:after_sign_out_path_for, resource_name)
      end

      #: (?untyped) -> void
      def build_resource(given = {}) = self.resource = resource_class.new_with_session(given, session)

      #: (untyped, untyped) -> boolish
      def update_resource(record, given) = record.update_with_password(given)

      #: (Symbol, untyped) -> void
      def sign_up(name, record) = sign_in(name, record)

      #: (untyped) -> untyped
      def after_sign_up_path_for(record) = after_sign_in_path_for(record)

      #: () -> void
      def authenticate_scope!
        send("authenticate_#{resource_name}!")
        self.resource = send("current_#{resource_name}")
      end

      #: () -> untyped
      def sign_up_params = devise_parameter_sanitizer.sanitize(:sign_up)

      #: () -> untyped
      def account_update_params = devise_parameter_sanitizer.sanitize(:account_update)

      inert :edit, :cancel
    end

    module Passwords
      NEEDS = :recoverable
      ACTIONS = %w[new create edit update].freeze

      #: (Class) -> void
      def self.included(base) = base.prepend_before_action(:require_no_authentication)

      #: () ?{ (untyped) -> void } -> void
      def create(&) = __send_instructions("reset_password", :after_sending_reset_password_instructions_path_for, &)

      #: () -> void
      def edit = self.resource = resource_class.new

      #: () ?{ (untyped) -> void } -> void
      def update
        self.resource = resource_class.reset_password_by_token(resource_params)
        yield resource if block_given?
        return respond_with(resource) unless resource.errors.empty?

        resource.unlock_access! if resource.__uses?(:lockable) && Coexec.maybe
        resource.after_database_authentication.then { sign_in(resource_name, resource) } if Coexec.maybe
        __go_on(:after_resetting_password_path_for, resource)
      end

      #: (untyped) -> untyped
      def after_resetting_password_path_for(record) = after_sign_in_path_for(record)
    end

    module Confirmations
      NEEDS = :confirmable
      ACTIONS = %w[new create show].freeze

      #: () ?{ (untyped) -> void } -> void
      def create(&) = __send_instructions("confirmation", :after_resending_confirmation_instructions_path_for, &)

      #: () ?{ (untyped) -> void } -> void
      def show
        self.resource = resource_class.confirm_by_token(params[:confirmation_token])
        yield resource if block_given?
        resource.errors.empty? ? __go_on(:after_confirmation_path_for, resource_name, resource) : respond_with(resource)
      end
    end

    module Unlocks
      NEEDS = :lockable
      ACTIONS = %w[new create show].freeze

      #: (Class) -> void
      def self.included(base) = base.prepend_before_action(:require_no_authentication)

      #: () ?{ (untyped) -> void } -> void
      def create(&) = __send_instructions("unlock", :after_sending_unlock_instructions_path_for, &)

      #: () ?{ (untyped) -> void } -> void
      def show
        self.resource = resource_class.unlock_access_by_token(params[:unlock_token])
        yield resource if block_given?
        resource.errors.empty? ? __go_on(:after_unlock_path_for, resource) : respond_with(resource)
      end
    end

    module OmniauthCallbacks
      NEEDS = :omniauthable
      ACTIONS = %w[failure].freeze

      #: () -> void
      def failure = __go_on(:after_omniauth_failure_path_for, resource_name)
    end

    ALL = { SessionsController: Sessions, RegistrationsController: Registrations, PasswordsController: Passwords,
            ConfirmationsController: Confirmations, UnlocksController: Unlocks,
            OmniauthCallbacksController: OmniauthCallbacks }
  end

  #: (Symbol) -> void
  def self.__autoload(name)
    return unless (actions = Actions::ALL[name]) && (parent = parent_controller.safe_constantize)

    controller = const_set(name, Class.new(parent))
    controller.include(Actions::Shared).include(actions)
    controller.define_singleton_method(:__gem_actions) { actions::ACTIONS }
  end
end

class ActionController::Metal
  #: () -> bool
  def devise_controller? = false

  #: () -> untyped
  def devise_parameter_sanitizer
    return Coexec::Silent.new unless is_a?(Devise::Actions::Shared)

    @devise_parameter_sanitizer ||= Devise::ParameterSanitizer.new(resource_class, resource_name, params)
  end
end
