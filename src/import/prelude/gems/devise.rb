# Gems: devise devise-two-factor
# Whoever is signed in is any row. Unless the application inherits from a controller of Devise's, only what signing in
# and out writes is followed of its actions.
module Warden
  # It stands for a `throw`, which a plain `rescue` lets by.
  class Halt < Exception; end

  class Manager
    extend Coexec::Quiet

    HOOKS = { after_set_user: [], after_authentication: [], after_fetch: [], before_logout: [] }.freeze

    HOOKS.each do |name, blocks|
      [name, "prepend_#{name}"].each { |own| define_singleton_method(own) { |*, &block| blocks << block } }
    end

    # A hook's options may rule it out.
    #: (ActiveRecord::Base, *Symbol) -> void
    def self.run(record, *names)
      hooks = names.flat_map { |name| HOOKS[name] }
      hooks.each { |hook| hook.call(record, Coexec::Silent.new, Coexec.unknown) if Coexec.maybe }
    end
  end
end

module Devise
  extend Coexec::Quiet

  MODULES = %i[database_authenticatable registerable recoverable rememberable validatable confirmable lockable
               timeoutable trackable omniauthable encryptable two_factor_authenticatable two_factor_backupable].freeze

  # What other gems add: for each module's name, what adds it to a model.
  EXTENSIONS = {}

  # The model of each name such as `user`.
  SCOPES = {}

  class << self
    attr_writer :case_insensitive_keys, :strip_whitespace_keys, :authentication_keys, :parent_controller

    #: () -> (Array[Symbol] | Hash[Symbol, bool])
    def authentication_keys = @authentication_keys ||= [:email]

    #: () -> String
    def parent_controller = @parent_controller ||= "ApplicationController"

    #: () { (singleton(Devise)) -> void } -> void
    def setup = yield(self)

    #: () -> Array[Symbol]
    def case_insensitive_keys = @case_insensitive_keys ||= [:email]

    #: () -> Array[Symbol]
    def strip_whitespace_keys = @strip_whitespace_keys ||= [:email]

    #: (*untyped) -> String
    def friendly_token(*) = Coexec.text

    #: (String, Class) -> void
    def add_scope(name, model)
      SCOPES[name] = model
      ActionController::Metal.class_eval do
        slot = "@current_#{name}"
        define_method("current_#{name}") do
          instance_variable_get(slot) || instance_variable_set(slot, __signed_in(name))
        end
        define_method("#{name}_signed_in?") { !!send("current_#{name}") }
        define_method("authenticate_#{name}!") { |*| (Coexec.maybe && __signed_in(name)) || raise(Warden::Halt) }
        inert "#{name}_session"
      end
    end

    # A cookie or a header may sign someone in at the start of any request, so this is an action of its own.
    #: (Class) -> void
    def add_entry(model)
      at = Coexec.here
      Coexec.lists_entries { Coexec.entry(:other, "#{model.name}.sign_in", at, []) { model.__any.__visit } }
    end
  end

  module Model
    attr_reader :password
    attr_accessor :password_confirmation, :current_password, :remember_me

    #: (String?) -> void
    def password=(given)
      @password = given
      self.encrypted_password = Coexec.text if given.present?
    end

    #: () -> bool
    def password_required? = !persisted? || !password.nil? || !password_confirmation.nil?

    #: () -> bool
    def email_required? = true

    #: () -> void
    def clean_up_passwords = @password = @password_confirmation = nil

    #: (untyped) -> boolish
    def update_with_password(given)
      return update(given).tap { clean_up_passwords } if Coexec.maybe

      assign_attributes(given)
      __refuse
    end

    #: (untyped) -> boolish
    def update_without_password(given) = update(given.except(:password, :password_confirmation))

    #: (untyped) -> untyped
    def destroy_with_password(given) = valid_password?(given) ? destroy : __refuse

    #: (untyped, untyped) -> boolish
    def reset_password(given, again)
      given.present? ? update(password: given, password_confirmation: again) : !errors.add
    end

    #: () -> String
    def send_reset_password_instructions = __send_token(:reset_password_instructions, :reset_password_token)

    #: () -> String
    def send_confirmation_instructions = __send_token(:confirmation_instructions, :confirmation_token)

    #: () -> String
    def send_unlock_instructions = __send_token(:unlock_instructions, :unlock_token)

    #: () -> bool
    def confirmed? = !!confirmed_at

    #: () -> void
    def skip_confirmation! = self.confirmed_at = Coexec.time

    #: () -> bool
    def pending_reconfirmation? = has_attribute?(:unconfirmed_email) && unconfirmed_email.present? && Coexec.maybe

    #: (?Hash[Symbol, untyped]) -> boolish
    def confirm(options = {})
      is_new_email = pending_reconfirmation?
      return !errors.add if (confirmed? && !is_new_email) || Coexec.maybe

      skip_confirmation!
      assign_attributes(email: unconfirmed_email, unconfirmed_email: nil) if is_new_email && skip_reconfirmation!
      save(validate: is_new_email || options[:ensure_valid] == true).tap { |saved| after_confirmation if saved }
    end

    #: () -> true
    def skip_reconfirmation! = @__keeps_email = true

    #: (*untyped) -> untyped
    def lock_access!(*)
      self.locked_at = Coexec.time
      Coexec.maybe ? send_unlock_instructions : save(validate: false)
    end

    #: () -> boolish
    def unlock_access! = __save_columns(locked_at: nil, failed_attempts: 0, unlock_token: nil)

    #: () -> boolish
    def reset_failed_attempts! = (__save_columns(failed_attempts: 0) if Coexec.maybe)

    #: () -> boolish
    def remember_me! = (__save_columns(remember_token: Coexec.text, remember_created_at: Coexec.time) if Coexec.maybe)

    #: () -> boolish
    def forget_me!
      __save_columns(remember_token: nil, remember_created_at: (Coexec.time if Coexec.maybe)) if persisted?
    end

    #: (untyped) -> boolish
    def update_tracked_fields!(_request)
      return if new_record?

      __save_columns(current_sign_in_at: Coexec.time, last_sign_in_at: Coexec.time, sign_in_count: Coexec.positive,
                     current_sign_in_ip: Coexec.text, last_sign_in_ip: Coexec.text)
    end

    inert :valid_password?, :active_for_authentication?, :valid_for_authentication?, :access_locked?, :timedout?,
          :confirmation_required?, :reset_password_period_valid?, :confirmation_period_valid?, gives: :maybe
    inert :inactive_message, :skip_confirmation_notification!, :send_devise_notification, :authenticatable_salt,
          :skip_email_changed_notification!, :skip_password_change_notification!, :devise_mailer, :after_confirmation,
          :after_database_authentication, :after_remembered, :timeout_in

    %i[email_changed password_change].each do |name|
      define_method("send_#{name}_notification") { send_devise_notification(name) }
    end

    #: () -> false
    def __refuse = valid?.then { !errors.add }

    #: (Symbol) -> bool
    def __uses?(name) = devise_modules.include?(name)

    #: (Hash[Symbol, untyped]) -> void
    def __set_columns(pairs) = pairs.each { |name, value| self[name] = value if has_attribute?(name) }

    #: (Hash[Symbol, untyped]) -> boolish
    def __save_columns(pairs) = __set_columns(pairs).then { save(validate: false) }

    #: (Symbol, Symbol) -> String
    def __send_token(message, column)
      sent_at = column.to_s.sub("token", "sent_at")
      __save_columns(column => Coexec.text, sent_at => Coexec.time) if column != :confirmation_token || Coexec.maybe
      send_devise_notification(message, Coexec.text, {})
      Coexec.text
    end

    #: () -> void
    def __tidy_keys
      { downcase: Devise.case_insensitive_keys, strip: Devise.strip_whitespace_keys }.each do |how, names|
        names.each { |name| self[name] = self[name]&.send(how) if Coexec.kept?(self, name.to_s) }
      end
    end

    # A new address waits in a column of its own until it is confirmed.
    #: () -> void
    def __postpone_email
      is_due = has_attribute?(:unconfirmed_email) && email_changed? && email.present? && !@__keeps_email
      @__keeps_email = false
      return unless is_due && Coexec.maybe

      __set_columns(unconfirmed_email: email, email: email_was, confirmation_token: Coexec.text)
    end

    #: () -> boolish
    def __invalid_credentials?
      return true if (email_required? && email.blank?) || (password_required? && password.blank?)
      return true if (email_changed? || password.present?) && Coexec.maybe

      email_changed? && email.present? && self.class.base_class.unscoped.where(email: email).__without(self).exists?
    end

    #: () -> void
    def __sign_in
      remember_me! if __uses?(:rememberable)
      reset_failed_attempts! if __uses?(:lockable)
      update_tracked_fields!(Coexec.unknown) if __uses?(:trackable) && Coexec.maybe
      Warden::Manager.run(self, :after_set_user, :after_authentication)
    end

    #: () -> void
    def __sign_out
      forget_me! if __uses?(:rememberable)
      Warden::Manager.run(self, :before_logout)
    end

    #: () -> void
    def __visit
      return Warden::Manager.run(self, :after_set_user, :after_fetch) if Coexec.maybe
      return __sign_out if Coexec.maybe
      return Coexec.maybe ? lock_access! : unlock_access! if __uses?(:lockable) && Coexec.maybe

      Coexec.maybe ? after_database_authentication : after_remembered
      __sign_in
    end
  end

  module TwoFactor
    attr_accessor :otp_attempt

    #: (Class) -> void
    def self.included(model) = model.singleton_class.inert(:generate_otp_secret, gives: :text)

    #: (*untyped) -> boolish
    def validate_and_consume_otp!(*) = Coexec.maybe && update_attribute(:consumed_timestep, Coexec.number)

    inert :otp_provisioning_uri, :current_otp, gives: :text
  end

  module BackupCodes
    #: () -> untyped
    def generate_otp_backup_codes! = (self.otp_backup_codes = Coexec.unknown).then { Coexec.unknown }

    # Only later versions save.
    #: (untyped) -> bool
    def invalidate_otp_backup_code!(_code)
      return false if Coexec.maybe

      self.otp_backup_codes = Coexec.unknown
      save!(validate: false) if Coexec.maybe
      true
    end
  end

  module ClassMethods
    #: (*untyped) -> untyped
    def find_first_by_auth_conditions(*) = all.having.take
    alias with_reset_password_token find_first_by_auth_conditions

    #: (untyped) -> untyped
    def find_for_authentication(conditions) = find_first_by_auth_conditions(conditions)

    #: (untyped) -> untyped
    def find_for_database_authentication(conditions) = find_for_authentication(conditions)

    #: (untyped, untyped) -> ActiveRecord::Base
    def new_with_session(given, _session) = new(given)

    %w[reset_password confirmation unlock].each do |kind|
      define_method("send_#{kind}_instructions") do |*|
        __with_found { |record| Coexec.maybe ? record.send("send_#{kind}_instructions") : record.errors.add }
      end
    end

    #: (untyped) -> ActiveRecord::Base
    def reset_password_by_token(given)
      __with_found do |record|
        Coexec.maybe ? record.reset_password(given[:password], given[:password_confirmation]) : record.errors.add
      end
    end

    #: (untyped) -> ActiveRecord::Base
    def confirm_by_token(_token) = __with_found(&:confirm)

    #: (untyped) -> ActiveRecord::Base
    def unlock_access_by_token(_token) = __with_found(&:unlock_access!)

    # Where no row is found, the answer is a new record with an error.
    #: () { (ActiveRecord::Base) -> void } -> ActiveRecord::Base
    def __with_found(&) = find_first_by_auth_conditions({})&.tap(&) || new.tap { |record| record.errors.add }

    attr_writer :authentication_keys

    #: () -> (Array[Symbol] | Hash[Symbol, bool])
    def authentication_keys = Coexec.setting(self, :@authentication_keys) || Devise.authentication_keys

    #: (Array[Symbol]) -> void
    def __devise_callbacks(modules)
      if modules.include?(:confirmable)
        before_create { self[:confirmation_token] ||= Coexec.text if confirmation_required? }
        before_update :__postpone_email
      end
      if modules.include?(:recoverable)
        before_update { __set_columns(reset_password_token: nil, reset_password_sent_at: nil) if Coexec.maybe }
      end
      include TwoFactor if modules.include?(:two_factor_authenticatable)
      include BackupCodes if modules.include?(:two_factor_backupable)
      validate { errors.add if __invalid_credentials? } if modules.include?(:validatable)
    end

    inert :password_length, :email_regexp, :omniauth_providers, :reconfirmable
  end
end

class ActiveRecord::Base
  #: (*Symbol, ?authentication_keys: untyped, **untyped) -> void
  def self.devise(*modules, authentication_keys: nil, **options)
    Coexec.gap("a module of Devise that is not known") if (modules - Devise::MODULES - Devise::EXTENSIONS.keys).any?
    unless self < Devise::Model
      include Devise::Model
      extend Devise::ClassMethods
      class_attribute :devise_modules, default: []
      before_validation :__tidy_keys
      Devise.add_entry(self)
    end
    self.devise_modules += modules
    self.authentication_keys = authentication_keys if authentication_keys
    Devise.add_scope(name.underscore.tr("/", "_"), self)
    __devise_callbacks(modules)
    modules.each { |name| Devise::EXTENSIONS[name]&.add_to(self, options) }
  end
end

class ActionController::Metal
  #: (String) -> ActiveRecord::Base?
  def __signed_in(scope)
    slot = "@__signed_in_#{scope}"
    return instance_variable_get(slot) if instance_variable_defined?(slot)

    instance_variable_set(slot, (Devise::SCOPES[scope].unscoped.take if Coexec.maybe))
  end

  #: (*untyped, **untyped) -> void
  def bypass_sign_in(*given, **)
    record = given.last
    Devise::SCOPES.each { |name, model| instance_variable_set("@__signed_in_#{name}", record) if record.is_a?(model) }
  end

  # Nothing is written for one who is signed in already.
  #: (*untyped, **untyped) -> true
  def sign_in(*given, **)
    bypass_sign_in(*given)
    return Coexec.gap("signing in with a value whose class is not known") if Coexec.data?(given.last)

    given.last.__sign_in if Coexec.maybe
    true
  end

  #: (?untyped) -> bool
  def sign_out(who = nil)
    Devise::SCOPES.each do |name, model|
      next unless who.nil? || who.is_a?(model) || who.to_s == name

      __signed_in(name)&.__sign_out
      instance_variable_set("@__signed_in_#{name}", nil)
      instance_variable_set("@current_#{name}", nil) if who
    end
    Coexec.maybe
  end

  #: (*untyped) -> bool
  def sign_out_all_scopes(*) = sign_out

  #: (*untyped, **untyped) -> void
  def sign_in_and_redirect(*given, **) = sign_in(*given).then { redirect_to after_sign_in_path_for(given.last) }

  #: (untyped) -> void
  def sign_out_and_redirect(who)
    path = after_sign_out_path_for(Coexec.any_of(Devise::SCOPES.keys).to_sym)
    sign_out((who if Coexec.maybe))
    redirect_to path
  end

  #: () -> untyped
  def warden = Coexec.anything

  inert :signed_in?, :is_navigational_format?, :is_flashing_format?, gives: :maybe
  inert :store_location_for, :stored_location_for, :after_sign_in_path_for, :after_sign_out_path_for
end
