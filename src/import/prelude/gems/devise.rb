# Gems: devise
# Whoever is signed in is any row. Devise's own actions are not followed.
module Devise
  extend Coexec::Quiet

  def self.setup = nil
  def self.friendly_token(*) = Coexec.text

  module Model
    attr_reader :password
    attr_accessor :password_confirmation, :current_password, :remember_me

    def password=(given)
      @password = given
      self.encrypted_password = Coexec.text if given.present?
    end

    def password_required? = !persisted? || !password.nil? || !password_confirmation.nil?
    def email_required? = true
    def update_with_password(given) = Coexec.maybe ? update(given) : assign_attributes(given).then { false }
    def update_without_password(given) = update(given)
    def destroy_with_password(_given) = Coexec.maybe && destroy
    def reset_password(given, _again) = update(password: given)
    def skip_confirmation! = __stamp_columns(:confirmed_at)
    def confirmed? = !!confirmed_at
    def __stamp_columns(*names) = names.each { |name| self[name] = Coexec.unknown if has_attribute?(name) }

    {
      confirm: %i[confirmed_at confirmation_token unconfirmed_email], send_confirmation_instructions: %i[confirmation_token],
      send_reset_password_instructions: %i[reset_password_token], lock_access!: %i[locked_at unlock_token],
      unlock_access!: %i[locked_at unlock_token], remember_me!: %i[remember_token], forget_me!: %i[remember_token],
      update_tracked_fields!: %i[current_sign_in_at]
    }.each do |name, columns|
      define_method(name) { |*| __stamp_columns(*columns).then { save(validate: false) if Coexec.maybe } }
    end

    inert :valid_password?, :active_for_authentication?, :access_locked?, :pending_reconfirmation?, :confirmation_required?, gives: :maybe
    inert :inactive_message, :skip_reconfirmation!, :skip_confirmation_notification!, :send_devise_notification, :authenticatable_salt
  end

  def self.add_scope(name, model)
    ActionController::Metal.class_eval do
      slot = "@__current_#{name}"
      define_method("current_#{name}") { instance_variable_defined?(slot) ? instance_variable_get(slot) : instance_variable_set(slot, (model.unscoped.take if Coexec.maybe)) }
      define_method("#{name}_signed_in?") { !!send("current_#{name}") }
      define_method("authenticate_#{name}!") { |*| send("current_#{name}") || raise(ActionController::ActionControllerError) }
    end
  end
end

class ActiveRecord::Base
  def self.devise(*modules, **)
    include Devise::Model
    Devise.add_scope(name.underscore.tr("/", "_"), self)
    singleton_class.inert :password_length, :email_regexp, :devise_modules, :omniauth_providers
    define_singleton_method(:find_for_authentication) { |*| all.having.take }
    return unless modules.include?(:validatable)

    validate { errors.add if (email_required? && email.blank?) || Coexec.maybe }
    validate { errors.add if email.present? && self.class.unscoped.where(email: email).__without(self).exists? }
  end
end

class ActionController::Metal
  def sign_in(*given, **) = given.last.then { |record| instance_variable_set("@__current_#{record.model_name.singular}", record) if record.is_a?(ActiveRecord::Base) }
  alias bypass_sign_in sign_in
  def sign_in_and_redirect(...) = sign_in(...).then { head :found }
  def devise_parameter_sanitizer = Coexec::Silent.new
  def warden = Coexec::Silent.new

  inert :devise_controller?, :signed_in?, gives: :maybe
  inert :sign_out, :sign_out_all_scopes, :store_location_for, :stored_location_for, :after_sign_in_path_for, :after_sign_out_path_for
end
