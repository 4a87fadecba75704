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
      own = policy_class ? policy_class.new(user, record(subject)) : policy!(user, subject)
      own.send(query) ? record(subject) : raise(NotAuthorizedError)
    end
  end

  module Authorization
    #: () -> untyped
    def pundit_user = current_user

    #: (untyped, ?untyped, ?policy_class: Class?) -> untyped
    def authorize(subject, query = nil, policy_class: nil)
      Pundit.authorize(pundit_user, subject, query || "#{action_name}?", policy_class: policy_class)
    end

    #: (untyped) -> untyped
    def policy(subject) = Pundit.policy!(pundit_user, subject)

    #: (untyped, ?policy_scope_class: Class?) -> untyped
    def policy_scope(subject, policy_scope_class: nil)
      policy_scope_class ? policy_scope_class.new(pundit_user, subject).resolve : pundit_policy_scope(subject)
    end

    #: (untyped) -> untyped
    def pundit_policy_scope(subject) = Pundit.policy_scope!(pundit_user, subject)

    #: () -> void
    def verify_authorized = (raise AuthorizationNotPerformedError if Coexec.maybe)

    #: () -> void
    def verify_policy_scoped = (raise PolicyScopingNotPerformedError if Coexec.maybe)

    #: (untyped) -> untyped
    def pundit_params_for(subject) = params.require(Pundit.name_of(Pundit.record(subject)).underscore.tr("/", "_"))

    #: (untyped, ?untyped) -> untyped
    def permitted_attributes(subject, action = action_name)
      own = policy(subject)
      special = "permitted_attributes_for_#{action}"
      pundit_params_for(subject).permit(*own.send(own.respond_to?(special) ? special : :permitted_attributes))
    end

    inert :skip_authorization, :skip_policy_scope, :pundit_reset!, :pundit_policy_authorized?, :pundit_policy_scoped?
  end

  include Authorization
end
