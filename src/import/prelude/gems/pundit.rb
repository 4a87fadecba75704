# Gems: pundit
# A policy that the application has is followed. Any other may say either.
module Pundit
  class Error < StandardError; end
  class NotAuthorizedError < Error; end
  class NotDefinedError < Error; end
  class AuthorizationNotPerformedError < Error; end
  class PolicyScopingNotPerformedError < AuthorizationNotPerformedError; end

  Coexec.once_loaded { @policies = Coexec.own(Object).select { |each| each.__name.match?(/Policy(::Scope)?\z/) } }

  class << self
    #: (untyped) -> untyped
    def policy_class(given)
      *namespaces, subject = given.is_a?(Array) && !Coexec.data?(given) ? given : [given]
      return unknown_policy if Coexec.data?(subject)

      Coexec.cases(policy_name(subject)) do |name|
        next unknown_policy unless Coexec.known?(name)

        Object.__constant([*namespaces.map { |each| name_of(each) }, name].join("::"))
      end
    end

    #: () -> nil
    def unknown_policy
      Coexec.gap("a policy whose class is not known") if @policies.any? { |each| Coexec.can_write?(each) }
      nil
    end

    #: (untyped) -> String
    def policy_name(subject)
      return "#{name_of(subject)}Policy" if subject.is_a?(Symbol)

      subject = subject.klass if subject.is_a?(ActiveRecord::Relation)
      holder = [subject, subject.class].detect { |each| each.respond_to?(:policy_class) }
      holder ? holder.policy_class.to_s : "#{name_of(subject)}Policy"
    end

    #: (untyped) -> String
    def name_of(subject)
      return subject.to_s.camelize if subject.is_a?(Symbol)

      Coexec.cases(subject.is_a?(Module) ? subject : subject.class) do |own|
        own.respond_to?(:model_name) ? own.model_name.to_s : own.name
      end
    end

    #: (untyped) -> untyped
    def record(subject) = subject.is_a?(Array) && !Coexec.data?(subject) ? subject.last : subject

    #: (untyped, untyped) -> untyped
    def policy(user, subject)
      policy_class(subject)&.new(user, record(subject)) || (Coexec::Silent.new if Coexec.maybe)
    end

    #: (untyped, untyped) -> untyped
    def policy!(user, subject) = policy(user, subject) || raise(NotDefinedError)

    #: (untyped, untyped) -> untyped
    def policy_scope(user, subject)
      scope_class = policy_class(subject)&.__constant("Scope")
      scope_class ? scope_class.new(user, record(subject)).resolve : record(subject).all.having
    end
    alias policy_scope! policy_scope

    #: (untyped, untyped, untyped, ?policy_class: Class?) -> untyped
    def authorize(user, subject, query, policy_class: nil)
      Context.new(user: user).authorize(subject, query: query, policy_class: policy_class)
    end

    #: (untyped, untyped, untyped) -> untyped
    def ask(policy, subject, query) = policy.send(query) ? record(subject) : raise(NotAuthorizedError)
  end

  module CacheStore
    class NullStore
      #: () -> NullStore
      def self.instance = new

      #: (**untyped) { () -> untyped } -> untyped
      def fetch(**) = yield
    end

    # A policy is kept with the first object that stood for its row.
    class LegacyStore
      #: (?Hash[untyped, untyped]) -> void
      def initialize(policies = {})
        @policies = policies
      end

      # Saving a new record changes its `hash`, so what was kept for it is no longer found.
      #: (record: untyped, **untyped) { () -> untyped } -> untyped
      def fetch(record:, **)
        return yield if record.is_a?(ActiveRecord::Base) && record.previously_new_record? && Coexec.maybe

        @policies[record] ||= yield
      end
    end
  end

  class Context
    attr_reader :user, :policy_cache

    #: (user: untyped, ?policy_cache: untyped) -> void
    def initialize(user:, policy_cache: CacheStore::NullStore.instance)
      @user = user
      @policy_cache = policy_cache
    end

    #: (untyped, query: untyped, policy_class: Class?) -> untyped
    def authorize(subject, query:, policy_class:)
      Pundit.ask(policy_class ? policy_class.new(user, Pundit.record(subject)) : policy!(subject), subject, query)
    end

    #: (untyped) -> untyped
    def policy(subject) = policy_cache.fetch(user: user, record: subject) { Pundit.policy(user, subject) }

    #: (untyped) -> untyped
    def policy!(subject) = policy(subject) || raise(NotDefinedError)

    #: (untyped) -> untyped
    def policy_scope(subject) = Pundit.policy_scope(user, subject)
    alias policy_scope! policy_scope
  end

  module Authorization
    #: () -> untyped
    def pundit_user = current_user

    # Since 2.3.2 it is kept for the request, and with it the user.
    #: () -> Context
    def pundit
      is_kept = Coexec.gem_since?("pundit", 23) && !%w[2.3.0 2.3.1].include?(Coexec.gem_version("pundit"))
      is_kept ? (@pundit ||= __pundit) : __pundit
    end

    #: () -> Context
    def __pundit = Context.new(user: pundit_user, policy_cache: CacheStore::LegacyStore.new(policies))

    #: (untyped, ?untyped, ?policy_class: Class?) -> untyped
    def authorize(subject, query = nil, policy_class: nil)
      query ||= "#{action_name}?"
      # Before 2.2 it goes by a controller's own `policy`.
      is_overridden = !policy_class && Coexec.overrides?(self.class, :policy) && !Coexec.gem_since?("pundit", 22)
      return Pundit.ask(policy(subject), subject, query) if is_overridden

      pundit.authorize(subject, query: query, policy_class: policy_class)
    end

    #: (untyped) -> untyped
    def policy(subject) = pundit.policy!(subject)

    # Applications clear these two by their names.
    #: () -> Hash[untyped, untyped]
    def policies = @_pundit_policies ||= {}

    #: () -> Hash[untyped, untyped]
    def policy_scopes = @_pundit_policy_scopes ||= {}

    #: () -> void
    def pundit_reset! = @pundit = @_pundit_policies = @_pundit_policy_scopes = nil

    #: (untyped, ?policy_scope_class: Class?) -> untyped
    def policy_scope(subject, policy_scope_class: nil)
      policy_scope_class ? policy_scope_class.new(pundit_user, subject).resolve : pundit_policy_scope(subject)
    end

    #: (untyped) -> untyped
    def pundit_policy_scope(subject) = policy_scopes[subject] ||= pundit.policy_scope!(subject)

    #: () -> void
    def verify_authorized = (raise AuthorizationNotPerformedError if Coexec.maybe)

    #: () -> void
    def verify_policy_scoped = (raise PolicyScopingNotPerformedError if Coexec.maybe)

    #: (untyped) -> untyped
    def pundit_params_for(subject)
      Coexec.cases(Pundit.name_of(Pundit.record(subject))) { |name| params.require(name.underscore.tr("/", "_")) }
    end

    #: (untyped, ?untyped) -> untyped
    def permitted_attributes(subject, action = action_name)
      special = "permitted_attributes_for_#{action}"
      Coexec.cases(policy(subject)) do |own|
        Coexec.cases(pundit_params_for(subject)) do |given|
          given.permit(*own.send(own.respond_to?(special) ? special : :permitted_attributes))
        end
      end
    end

    inert :skip_authorization, :skip_policy_scope, :pundit_policy_authorized?, :pundit_policy_scoped?
  end

  include Authorization
end
