# Active Storage and Action Text. What their tables hold matters only where it saves or touches a record.
Coexec::ATTACHMENTS = {
  "ActiveStorage::Blob" => "active_storage_blobs", "ActiveStorage::Attachment" => "active_storage_attachments",
  "ActiveStorage::VariantRecord" => "active_storage_variant_records", "ActionText::RichText" => "action_text_rich_texts"
}.map { |name, table| Coexec.gem_model(name, table) }

Coexec.writers :leading_back, :record, :attachables

module ActiveStorage
  module SetCurrent; end
  module Streaming; end

  EVENTS = %i[validate validation save create update destroy touch before_commit commit].freeze

  # The callbacks that the application gives the gems' models, and that may write.
  #: () -> Array[ActiveSupport::Callbacks::Callback]
  def self.__hooks
    @__hooks ||= Coexec::ATTACHMENTS.product(EVENTS).flat_map do |model, event|
      model.__callbacks_for(event).select do |each|
        !each.association && (Coexec.writer?(each.filter) || Coexec.can_write?(each.filter))
      end
    end
  end
  Coexec.once_loaded { __hooks }

  #: () -> void
  def self.__run_hooks
    __hooks.each { |each| Coexec.at(each.at) { Coexec.gap("a callback of an attachment that may write") } }
  end

  class Attached
    def initialize(record)
      @record = record
    end

    def blank? = Coexec.maybe
    def each(&block) = Coexec.apart.each(&block)
    def respond_to_missing?(*) = true
    def method_missing(name, *arguments, &block) = Coexec.apart.send(name, *arguments, &block)

    #: () -> void
    def purge
      ActiveStorage.__run_hooks
      @record.touch if @record.persisted? && Coexec.maybe
    end
    %i[purge_later detach].each { |name| alias_method name, :purge }

    def attach(*)
      @record.__attachments_changed
      (!@record.persisted? || @record.changed? || @record.save) && self
    end
  end
end

module ActionText
  #: () -> String
  def self.table_name_prefix = "action_text_"

  class Record < ActiveRecord::Base
    self.abstract_class = true
  end

  module Attachable
    inert :attachable_sgid
  end
end

class ActiveRecord::Base
  class << self
    def has_one_attached(name, **)
      __attached(name, ["with_attached_#{name}"], %w[attachment attachments blob blobs]) do
        ActiveStorage::Attached.new(self)
      end
    end
    alias has_many_attached has_one_attached
    def has_rich_text(name, **)
      __attached(name, ["with_rich_text_#{name}", "with_rich_text_#{name}_and_embeds"], []) { Coexec.apart }
    end

    def __attached(name, scopes, parts, &reader)
      holder = @__association_methods || self
      holder.define_method(name, &reader)
      holder.define_method("#{name}=") { |_| __attachments_changed }
      holder.inert("#{name}?", "rich_text_#{name}", *parts.map { |part| "#{name}_#{part}" }, gives: :apart)
      scopes.each { |own| scope(own, -> {}) }
      after_save :__touch_for_attachments
      Coexec.once_loaded { before_destroy :__lose_attachments unless ActiveStorage.__hooks.empty? }
    end
  end

  inert :attachment_changes, gives: :apart
  def __attachments_changed = @__has_new_attachments = true

  #: () -> void
  def __lose_attachments = ActiveStorage.__run_hooks

  def __touch_for_attachments
    ActiveStorage.__run_hooks if @__has_new_attachments
    touch_later if @__has_new_attachments && self.class.__feels_touch?(nil) && Coexec.maybe
  end
end
