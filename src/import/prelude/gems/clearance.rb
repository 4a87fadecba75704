# Gems: clearance
# The cookie may name any user. Of its controllers only that for sessions is known, and only as a superclass.
module Clearance
  class Configuration
    include Coexec::Quiet

    attr_writer :user_model, :sign_in_guards, :parent_controller

    #: () -> Class
    def user_model = (@user_model || "User").to_s.constantize

    #: () -> Class
    def parent_controller = (@parent_controller || "ApplicationController").to_s.constantize

    #: () -> Array[Class]
    def sign_in_guards = (@sign_in_guards || []).map { |guard| guard.to_s.constantize }

    #: (Module) -> void
    def password_strategy=(strategy)
      Coexec.gap_if_writing("a password strategy that may write", strategy)
    end
  end

  CONFIGURATION = Configuration.new

  #: () -> Configuration
  def self.configuration = CONFIGURATION

  #: () { (Configuration) -> void } -> void
  def self.configure = yield(CONFIGURATION)

  class Token
    #: () -> String
    def self.new = Coexec.text
  end

  class Status
    #: (bool) -> void
    def initialize(has_passed)
      @has_passed = has_passed
    end

    #: () -> bool
    def success? = @has_passed

    inert :failure_message, gives: :text
  end

  class SignInGuard
    attr_reader :session, :stack

    delegate :signed_in?, :current_user, to: :session

    #: (Session, ?SignInGuard?) -> void
    def initialize(session, stack = nil)
      @session = session
      @stack = stack
    end

    #: () -> Status
    def success = Status.new(true)

    #: (untyped) -> Status
    def failure(_message) = Status.new(false)

    #: () -> Status
    def next_guard = stack.call
  end

  # Applications reopen this, and use its private methods.
  class Session
    #: (Coexec::Jar) -> void
    def initialize(cookies)
      @cookies = cookies
    end

    attr_reader :cookies

    #: () -> String
    def remember_token_cookie = "remember_token"

    #: () -> untyped
    def remember_token = @__token ||= (Coexec.text if Coexec.maybe)

    #: (untyped) -> ActiveRecord::Base?
    def user_from_remember_token(_token) = CONFIGURATION.user_model.all.having.take

    #: () -> ActiveRecord::Base?
    def current_user = @current_user || (@current_user = user_from_remember_token(nil) if Coexec.maybe)

    #: () -> bool
    def signed_in? = !current_user.nil?

    #: () -> Status
    def run_sign_in_stack
      innermost = -> { Status.new(signed_in?) }
      CONFIGURATION.sign_in_guards.inject(innermost) { |inner, guard| guard.new(self, inner) }.call
    end

    #: (ActiveRecord::Base?) ?{ (Status) -> untyped } -> untyped
    def sign_in(user)
      @current_user = user
      status = run_sign_in_stack
      @current_user = nil unless status.success?
      yield status if block_given?
    end

    #: () -> void
    def sign_out
      current_user&.reset_remember_token!
      @current_user = nil
    end
  end

  module User
    extend ActiveSupport::Concern

    included do
      attr_reader :password

      Coexec.writers(:primitive, :forgot_password!, :reset_remember_token!, :update_password)
      validates :email, presence: true, uniqueness: { allow_blank: true }, unless: :email_optional?
      validate { errors.add if Coexec.maybe }
      before_validation :normalize_email
      before_create :generate_remember_token

      define_method(:password=) do |value|
        encrypted_password_will_change!
        @password = value
        self.encrypted_password = Coexec.text if value.present?
      end
    end

    class_methods do
      #: (untyped) -> String
      def normalize_email(address) = address.blank? ? "" : Coexec.text

      #: (untyped) -> ActiveRecord::Base?
      def find_by_normalized_email(address) = find_by(email: normalize_email(address))

      #: (untyped, untyped) -> ActiveRecord::Base?
      def authenticate(address, password)
        find_by_normalized_email(address)&.then { |user| user if password.present? && user.authenticated?(password) }
      end
    end

    inert :authenticated?, :skip_password_validation?, gives: :maybe

    #: () -> bool
    def email_optional? = false
    alias password_optional? email_optional?

    # Mostly it is in that form already.
    #: () -> void
    def normalize_email = (self.email = self.class.normalize_email(email) if email.nil? || Coexec.maybe)

    #: () -> void
    def generate_remember_token = self.remember_token = Token.new

    #: () -> void
    def generate_confirmation_token = self.confirmation_token = Token.new

    #: () -> bool
    def forgot_password! = generate_confirmation_token.then { save(validate: false) }

    #: () -> bool
    def reset_remember_token! = generate_remember_token.then { save(validate: false) }

    #: (untyped) -> bool
    def update_password(value)
      self.password = value
      (self.confirmation_token = nil).then { generate_remember_token } if valid?
      save
    end
  end

  module Authentication
    delegate :current_user, :signed_in?, :sign_in, :sign_out, to: :clearance_session

    #: () -> Session
    def clearance_session = @__clearance ||= Session.new(__request.cookie_jar)

    #: () -> bool
    def signed_out? = !signed_in?

    #: (untyped) -> ActiveRecord::Base?
    def authenticate(given)
      fields = given.require(:session)
      CONFIGURATION.user_model.authenticate(fields[:email], fields[:password])
    end

    #: () -> void
    def handle_unverified_request = super.then { sign_out }
  end

  module Authorization
    #: () -> void
    def require_login = (deny_access(Coexec.text) unless signed_in?)

    #: (?untyped) -> void
    def deny_access(message = nil) = Coexec.maybe ? head(:unauthorized) : redirect_request(message)

    #: (untyped, **untyped) -> void
    def redirect_back_or(_default, **) = redirect_to(Coexec.text)
    alias redirect_request redirect_back_or

    inert :store_location, :clear_return_to, :return_to, :return_to_url
  end

  module Controller
    include Authentication
    include Authorization
  end

  module Sessions
    #: () -> void
    def create
      sign_in(@user = authenticate(params)) { |status| status.success? ? redirect_back_or(url_after_create) : render }
    end

    #: () -> void
    def destroy = sign_out.then { redirect_to(url_after_destroy) }

    #: () -> void
    def new = render

    #: () -> void
    def redirect_signed_in_users = (redirect_to(url_for_signed_in_users) if signed_in?)

    inert :url_after_create, :url_after_destroy, :url_for_signed_in_users, gives: :text
  end

  #: (Symbol) -> void
  def self.__autoload(name)
    return unless name == :SessionsController

    controller = const_set(name, Class.new(CONFIGURATION.parent_controller)).include(Sessions)
    controller.before_action(:redirect_signed_in_users, only: :new)
    controller.skip_before_action(:require_login, only: %i[create new destroy])
    controller.define_singleton_method(:__gem_actions) { %w[create destroy new] }
  end
end
