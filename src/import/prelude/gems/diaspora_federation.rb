# Gems: diaspora_federation
# Building, signing and sending entities and discovering people are followed, with the callbacks that they trigger.
# Parsing, fetching and receiving entities are outside code, which may trigger any callback.
module DiasporaFederation
  extend Coexec::Quiet

  class Callbacks
    #: () -> void
    def initialize
      @handlers = {}
    end

    #: (Symbol) { (*untyped) -> untyped } -> void
    def on(event, &handler)
      Coexec.use_library(DiasporaFederation, :on, &handler)
      @handlers[event] = handler
    end

    #: (Symbol, *untyped) -> untyped
    def trigger(event, *arguments)
      handler = @handlers[event]
      handler ? handler.call(*arguments) : Coexec.gap("a callback of the federation that is not in the application")
    end
  end

  CALLBACKS = Callbacks.new

  # For what is modelled only in part.
  module Partial
    #: (Symbol, *untyped) -> untyped
    def method_missing(name, *) = Coexec.gap("`#{name}` of the federation, which may trigger any callback")
  end

  class << self
    #: () { (singleton(DiasporaFederation)) -> void } -> void
    def configure = yield(self)

    #: () { () -> void } -> void
    def define_callbacks(&block) = CALLBACKS.instance_eval(&block)

    #: () -> Callbacks
    def callbacks = CALLBACKS
  end

  # Each property may have any plain value.
  class Entity
    include Coexec::Sealed
    include Partial
    extend Partial

    #: (*untyped) -> void
    def initialize(*) = Coexec.may_raise

    singleton_class.inert :entity_name, :class_name, gives: :text

    #: (untyped) -> Class
    def self.entity_class(_name) = Coexec.may_raise.then { Coexec.any_of(Entities::ALL) }

    inert(*%i[additional_data address all_day answer author author_signature bio birthday blocking conversation_guid
              created_at description diaspora_id edited_at end exported_key first_name following full_name gender guid
              height image image_url image_url_large image_url_medium image_url_small last_name lat lng local
              new_identity nothing nsfw old_identity parent_guid parent_type participants poll_answer_guid positive
              provider_display_name public question recipient remote_photo_name remote_photo_path root_author root_guid
              searchable sharing signature signature_order start status status_message_guid subject summary tag_string
              target_guid target_type text timezone title url width])

    # It is signed as it is written out, unless it has a signature.
    %i[to_h to_xml to_json].each do |name|
      define_method(name) do |*|
        CALLBACKS.trigger(:fetch_private_key, Coexec.unknown) if __signed? && Coexec.maybe
        Coexec.may_raise.then { Coexec.unknown }
      end
    end

    #: () -> bool
    def __signed? = false
  end

  module Entities
    signed = %w[AccountMigration Comment EventParticipation Like PollParticipation]
    others = %w[AccountDeletion Contact Conversation Embed Event Location Message Participation Person Photo Poll
                PollAnswer Profile RelatedEntity Reshare Retraction StatusMessage]
    ALL = (signed + others).map { |name| const_set(name, Class.new(Entity)) }
    signed.each { |name| const_get(name).define_method(:__signed?) { true } }

    [Person, AccountMigration].each { |each| each.define_method(:profile) { Profile.allocate } }
  end

  module Discovery
    class Discovery
      include Partial

      #: (untyped) -> void
      def initialize(_id) = nil

      inert :diaspora_id, gives: :string

      # Whatever fails, it fails with the one error.
      #: () -> Entities::Person
      def fetch_and_save
        Entities::Person.new.tap { |person| CALLBACKS.trigger(:save_person_after_webfinger, person) }
      rescue StandardError
        raise DiscoveryError
      end
    end

    class DiscoveryError < RuntimeError; end
    class InvalidDocument < DiscoveryError; end
    class InvalidData < DiscoveryError; end
  end

  module Salmon
    class MagicEnvelope
      include Partial
      extend Partial

      attr_reader :payload, :sender

      #: (Entity, ?untyped) -> void
      def initialize(payload, sender = nil)
        @payload = payload
        @sender = sender
      end

      #: (untyped) -> untyped
      def envelop(_key) = (Coexec.data?(@payload) ? Entities::Comment.new : @payload).to_xml
    end

    module EncryptedMagicEnvelope
      %i[encrypt decrypt].each { |name| define_singleton_method(name) { |*| Coexec.may_raise.then { Coexec.unknown } } }
    end
  end

  module Federation
    module Sender
      %i[public private].each do |name|
        define_singleton_method(name) do |*|
          Coexec.any_times { CALLBACKS.trigger(:update_pod, Coexec.text, Coexec.unknown) }
          Coexec.unknown
        end
      end
    end
  end
end
