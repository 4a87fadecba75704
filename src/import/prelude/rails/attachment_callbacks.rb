# The callbacks that an application gives attachments and rich texts. They run on stand-ins, whose rows are apart.
module ActiveStorage
  EVENTS = %i[validate validation save create update destroy touch before_commit commit rollback].freeze

  class << self
    #: () -> bool
    def __hooked? = !!@__is_hooked

    #: (Class) -> Array[ActiveSupport::Callbacks::Callback]
    def __hooks(model)
      EVENTS.flat_map { |event| model.__callbacks_for(event) }.select do |each|
        next each.association.options.values_at(:touch, :dependent, :counter_cache).any? if each.association
        next false if each.filter.is_a?(ActiveModel::Validator) && each.filter.options[:always]

        Coexec.writer?(each.filter) || Coexec.can_write?(each.filter) ||
          each.conditions.flat_map { |test, _| test.is_a?(Proc) ? Coexec.calls_in(test) : test }
              .any? { |name| Coexec.writer?(name) }
      end
    end

    # A blob or a variant has no one record, and a model that the spec has rows of has no stand-ins.
    #: () -> void
    def __survey_hooks
      followed = [Attachment, ActionText::RichText].reject(&:__heir)
      @__is_hooked = Coexec::ATTACHMENTS.any? { |model| !__hooks(model).empty? }
      @__unfollowed = (Coexec::ATTACHMENTS - followed).flat_map { |model| __hooks(model) }
      @__has_stand_ins = @__is_hooked && followed.size == 2
      StandIn.__hide_the_row if @__has_stand_ins
      Coexec.writers(:on_apart, *StandIn::WRITERS) if @__is_hooked
      Coexec.writers(:on_apart, :analyze) unless @__unfollowed.empty?
    end

    # The block is given any number of the record's stand-ins.
    #: (Class, ActiveRecord::Base) { (StandIn) -> untyped } -> void
    def __each_stand_in(model, record, &block)
      return unless @__is_hooked

      hooks = @__has_stand_ins ? @__unfollowed : Coexec::ATTACHMENTS.flat_map { |each| __hooks(each) }
      hooks.each { |each| Coexec.at(each.at) { Coexec.gap("a callback of a file that may write") } }
      Coexec.any_times { block.call(model.allocate.__standing_for(record)) } if @__has_stand_ins
    end
  end
  Coexec.once_loaded { __survey_hooks }

  # It stays empty unless stand-ins are needed, as a model of the application's may inherit it.
  module StandIn
    WRITERS = %i[
      save save! update update! update_attribute touch destroy destroy! destroy_all destroy_by create create!
      find_or_create_by find_or_create_by! create_and_upload! create_before_direct_upload! attach purge purge_later
      processed
    ].freeze
    KEPT = %i[run_callbacks errors valid? invalid? validation_context transaction].freeze

    #: () -> void
    def self.__hide_the_row
      include Behaviour
      names = ActiveRecord::Base.instance_methods - Object.instance_methods - Behaviour.instance_methods - KEPT
      names.each do |name|
        next if name.start_with?("__")

        define_method(name) { |*arguments, &block| Coexec.apart.send(name, *arguments, &block) }
      end
    end

    # What it is given, or else any row.
    class Parent < ActiveRecord::Association::BelongsTo
      def __by_row? = false
      def copy_keys(_record) = nil
    end

    module Behaviour
      def association(name)
        own = super
        own.instance_of?(ActiveRecord::Association::BelongsTo) ? Parent.new(self, own.reflection) : own
      end

      def record = @__record
      def method_missing(name, *arguments, &block) = Coexec.apart.send(name, *arguments, &block)
      def respond_to_missing?(*) = Coexec.maybe
      def ==(other) = equal?(other)
      alias eql? ==
      def destroyed? = !!@__destroyed
      def purge = nil
      def purge_later = nil
      def __lose_embeds = (ActiveStorage.__lose(Attachment, self) if is_a?(ActionText::RichText))

      def destroy
        __with_event(:destroy) do
          catch(:abort) { run_callbacks(:destroy) { __lose_embeds.then { @__destroyed = true } } }
        end
      end

      #: (ActiveRecord::Base) -> self
      def __standing_for(record)
        @__record = record
        tap { run_callbacks(:initialize) }
      end

      # Where a callback refuses, some of Rails' ways of saving raise and some go on.
      #: (Symbol) -> void
      def __store(event)
        is_saved = __with_event(event) do
          valid?(event) && run_callbacks(:save) { run_callbacks(event) { __change_embeds.then { true } } }
        end
        raise Coexec.maybe ? ActiveRecord::RecordNotSaved : ActiveRecord::RecordInvalid if !is_saved && Coexec.maybe
      end

      #: () -> void
      def __change_embeds = (ActiveStorage.__change_files(self) if is_a?(ActionText::RichText))

      #: (Symbol) { () -> untyped } -> untyped
      def __with_event(event)
        ActiveRecord::Transaction.run do |transaction|
          __enlist(transaction)
          yield.tap { |is_done| @__event = event if is_done }
        end
      end
    end
  end

  # One that refuses to go keeps its record too.
  #: (Class, ActiveRecord::Base) -> void
  def self.__lose(model, record) = __each_stand_in(model, record) { |each| each.destroy || throw(:abort) }

  #: (ActiveRecord::Base) -> void
  def self.__change_files(record)
    __each_stand_in(Attachment, record) { |each| Coexec.maybe ? each.destroy : each.__store(:create) }
  end

  [Attachment, ActionText::RichText].each { |model| model.include(StandIn) }
end
