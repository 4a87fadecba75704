# Gems: devise_invitable
# Any invitation may have expired, and any inviter may have a limit.
module Devise
  singleton_class.attr_accessor :invited_by_class_name, :invited_by_foreign_key, :invited_by_counter_cache

  module Invitable
    EXTENSIONS[:invitable] = self

    attr_accessor :skip_invitation, :completing_invite

    #: (Class, Hash[Symbol, untyped]) -> void
    def self.add_to(model, options)
      return if model < self

      model.include(self).extend(Inviting)
      inviter = %i[class_name foreign_key counter_cache].to_h do |name|
        [name, options[:"invited_by_#{name}"] || Devise.send("invited_by_#{name}")]
      end
      model.belongs_to(:invited_by, optional: true, polymorphic: !inviter[:class_name], **inviter.compact)
      model.define_model_callbacks(:invitation_created, :invitation_accepted)
      %i[no_active_invitation created_by_invite invitation_not_accepted invitation_accepted].each do |name|
        model.scope(name, -> { having })
      end
      model.before_update(:__accept_by_reset)
    end

    #: () -> boolish
    def invited_to_sign_up? = accepting_invitation? || (persisted? && invitation_token.present?)

    #: () -> bool
    def accepting_invitation? = !!@__is_accepting

    #: () -> boolish
    def valid_invitation? = invited_to_sign_up? && Coexec.maybe

    #: () -> boolish
    def password_required? = (accepting_invitation? && Coexec.maybe) || super

    #: (?ActiveRecord::Base?, ?Hash[Symbol, untyped]) ?{ (ActiveRecord::Base) -> void } -> untyped
    def invite!(inviter = nil, options = {})
      is_first = !invited_to_sign_up?
      yield self if block_given?
      self.invitation_token = Coexec.text if invitation_token.nil? || Coexec.maybe
      run_callbacks(:invitation_created) do
        __set_columns(invitation_created_at: Coexec.time)
        __set_columns(invitation_sent_at: Coexec.time) unless skip_invitation
        self.invited_by = inviter if inviter
        __tidy_keys if new_record?
        __after_invite(is_first) if save(validate: options.fetch(:validate) { Coexec.maybe })
      end
    end

    #: (bool) -> untyped
    def __after_invite(is_first)
      inviter = invited_by if is_first && Coexec.maybe
      inviter.__set_limit if inviter.is_a?(Invitable)
      send_devise_notification(:invitation_instructions, Coexec.text, {}) unless skip_invitation
    end

    #: () -> void
    def __set_limit = __save_columns(invitation_limit: Coexec.number)

    #: (*untyped) -> untyped
    def deliver_invitation(*)
      __save_columns(invitation_token: Coexec.text) if Coexec.maybe
      __save_columns(invitation_sent_at: Coexec.time) if Coexec.maybe
      send_devise_notification(:invitation_instructions, Coexec.text, {})
    end

    #: () -> void
    def accept_invitation = __set_columns(invitation_accepted_at: Coexec.time, invitation_token: nil)

    #: () -> boolish
    def accept_invitation!
      return unless invited_to_sign_up?

      @__is_accepting = true
      is_saved = run_callbacks(:invitation_accepted) do
        accept_invitation
        self.confirmed_at ||= Coexec.time if has_attribute?(:confirmed_at)
        save
      end
      __set_columns(invitation_token: Coexec.text, invitation_accepted_at: nil, confirmed_at: nil) unless is_saved
      @__is_accepting = false
      is_saved
    end

    # Whoever resets a password has taken up the invitation too.
    #: () -> void
    def __accept_by_reset
      return if accepting_invitation? || !__uses?(:recoverable) || !(email_changed? || password.present?)

      accept_invitation! if Coexec.maybe
    end

    inert :created_by_invite?, :invitation_accepted?, :accepted_or_not_invited?, :has_invitations_left?, gives: :maybe
    inert :raw_invitation_token, :invitation_due_at
  end

  module Inviting
    #: (?untyped, ?ActiveRecord::Base?, ?Hash[Symbol, untyped]) ?{ (ActiveRecord::Base) -> void } -> ActiveRecord::Base
    def invite!(given = {}, inviter = nil, _options = {})
      record = find_first_by_auth_conditions({}) || new
      is_known = record.persisted?
      record.assign_attributes(is_known ? given.to_h.except(:email, "email") : given)
      record.invited_by = inviter
      record.password = Coexec.text unless record.password || (is_known && Coexec.maybe)
      record.valid? if Coexec.maybe
      record.errors.clear if !is_known && Coexec.maybe
      record.errors.add if (is_known && !record.invited_to_sign_up?) || Coexec.maybe
      yield record if block_given?
      record.invite!(nil, { validate: false }) if record.errors.empty?
      record
    end

    #: (?untyped) -> ActiveRecord::Base
    def accept_invitation!(given = {})
      __with_found do |record|
        next record.errors.add unless record.valid_invitation?

        record.assign_attributes(given.to_h.except(:invitation_token, "invitation_token"))
        record.accept_invitation!
      end
    end

    #: (untyped, boolish) -> ActiveRecord::Base?
    def find_by_invitation_token(_token, is_only_valid)
      record = __with_found { |found| found.errors.add unless found.valid_invitation? }
      record if !is_only_valid || record.errors.empty?
    end

    inert :invite_for, :invitation_limit, :invite_key, :allow_insecure_sign_in_after_accept
  end

  module Actions::Invitations
    Actions::ALL[:InvitationsController] = self
    NEEDS = :invitable
    ACTIONS = %w[new create edit update destroy].freeze

    #: (Class) -> void
    def self.included(base)
      base.prepend_before_action(:authenticate_inviter!, only: %i[new create])
      base.prepend_before_action(:require_no_authentication, only: %i[edit update destroy])
      base.prepend_before_action(:resource_from_invitation_token, only: %i[edit destroy])
    end

    #: () ?{ (untyped) -> void } -> void
    def create
      self.resource = invite_resource
      is_invited = resource.errors.empty?
      yield resource if block_given?
      is_invited ? __go_on(:after_invite_path_for, current_inviter) : respond_with(resource)
    end

    #: () ?{ (untyped) -> void } -> void
    def update
      self.resource = accept_resource
      is_accepted = resource.errors.empty?
      yield resource if block_given?
      return respond_with(resource) unless is_accepted && Coexec.maybe

      resource.after_database_authentication
      sign_in(resource_name, resource)
      __go_on(:after_accept_path_for, resource)
    end

    #: () -> void
    def destroy = resource.destroy.then { __go_on(:after_sign_out_path_for, resource_name) }

    #: () ?{ (untyped) -> void } -> ActiveRecord::Base
    def invite_resource(&) = resource_class.invite!(invite_params, current_inviter, &)

    #: () -> ActiveRecord::Base
    def accept_resource = resource_class.accept_invitation!(update_resource_params)

    #: () -> untyped
    def authenticate_inviter! = send("authenticate_#{resource_name}!")

    #: () -> untyped
    def current_inviter = authenticate_inviter!

    #: () -> void
    def resource_from_invitation_token
      self.resource = resource_class.find_by_invitation_token(params[:invitation_token], true)
      redirect_to Coexec.text unless resource
    end

    #: () -> untyped
    def invite_params = devise_parameter_sanitizer.sanitize(:invite)

    #: () -> untyped
    def update_resource_params = devise_parameter_sanitizer.sanitize(:accept_invitation)

    inert :edit, :after_invite_path_for, :after_accept_path_for
  end
end
