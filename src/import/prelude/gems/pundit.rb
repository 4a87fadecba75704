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
      ask(policy_class ? policy_class.new(user, record(subject)) : policy!(user, subject), subject, query)
    end

    #: (untyped, untyped, untyped) -> untyped
    def ask(policy, subject, query) = policy.send(query) ? record(subject) : raise(NotAuthorizedError)
  end

  module Authorization
    #: () -> untyped
    def pundit_user = current_user

    #: (untyped, ?untyped, ?policy_class: Class?) -> untyped
    def authorize(subject, query = nil, policy_class: nil)
      query ||= "#{action_name}?"
      return Pundit.authorize(pundit_user, subject, query, policy_class: policy_class) if policy_class

      # Before 2.2 it goes by a controller's own `policy`.
      is_overridden = Coexec.overrides?(self.class, :policy) && !Coexec.gem_since?("pundit", 22)
      Pundit.ask(is_overridden ? policy(subject) : __policy(subject), subject, query)
    end

    #: (untyped) -> untyped
    def policy(subject) = __policy(subject)

    # A policy is kept for the request, with the first object that stood for its row.
    #: (untyped) -> untyped
    def __policy(subject) = __kept(:@__policies, subject) { Pundit.policy!(pundit_user, subject) }

    #: (Symbol, untyped) { () -> untyped } -> untyped
    def __kept(slot, subject)
      kept = instance_variable_get(slot) || []
      found = kept.detect { |each| each[0] == subject }
      found ? found[1] : yield.tap { |made| instance_variable_set(slot, kept + [[subject, made]]) }
    end

    #: () -> void
    def pundit_reset! = @__policies = @__scopes = nil

    #: (untyped, ?policy_scope_class: Class?) -> untyped
    def policy_scope(subject, policy_scope_class: nil)
      policy_scope_class ? policy_scope_class.new(pundit_user, subject).resolve : pundit_policy_scope(subject)
    end

    #: (untyped) -> untyped
    def pundit_policy_scope(subject) = __kept(:@__scopes, subject) { Pundit.policy_scope!(pundit_user, subject) }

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
