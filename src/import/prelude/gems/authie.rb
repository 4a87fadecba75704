# Gems: authie
# Whoever is signed in is any `User`. Its sessions are rows of its own, which no action here reads.
module Authie
  class Session
    include Coexec::Quiet
    extend Coexec::Quiet

    #: (ActiveRecord::Base?) -> void
    def initialize(user)
      @user = user
    end

    attr_reader :user

    class ValidityError < StandardError; end
    %w[InactiveSession ExpiredSession BrowserMismatch HostMismatch].each do |name|
      const_set(name, Class.new(ValidityError))
    end
  end

  module Controller
    #: () -> Session?
    def auth_session
      return @__auth_session if instance_variable_defined?(:@__auth_session)

      model = "User".safe_constantize
      @__auth_session = (Session.new(model ? model.all.having.take : Coexec.anything) if Coexec.maybe)
    end

    #: () -> bool
    def logged_in? = !auth_session.nil?

    #: () -> untyped
    def current_user = auth_session&.user

    #: (untyped, **untyped) -> Session?
    def create_auth_session(user, **)
      Coexec.gap("signing in what may not be a `User`") if user && !user.is_a?("User".safe_constantize || Object)
      @__auth_session = (Session.new(user) if user)
    end

    #: () -> bool
    def invalidate_auth_session = logged_in?.tap { @__auth_session = nil }

    inert :set_browser_id, :validate_auth_session, :touch_auth_session, :skip_touch_auth_session!
  end
end

# Its names are common ones, so an application that lists no gems is not taken to have it.
ActionController::Metal.include(Authie::Controller) if Coexec.gem_version("authie")
