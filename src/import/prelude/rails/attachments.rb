# Active Storage and Action Text. What their tables hold matters only where it saves or touches a record.
Coexec::ATTACHMENTS = {
  "ActiveStorage::Blob" => "active_storage_blobs", "ActiveStorage::Attachment" => "active_storage_attachments",
  "ActiveStorage::VariantRecord" => "active_storage_variant_records", "ActionText::RichText" => "action_text_rich_texts"
}.map { |name, table| Coexec.gem_model(name, table) }

Coexec.writers :leading_back, :record, :attachables

module ActiveStorage
  module SetCurrent; end
  module Streaming; end

  class Attached
    def initialize(record, name)
      @record = record
      @name = name
    end

    def blank? = Coexec.maybe
    def each(&block) = Coexec.apart.each(&block)
    def respond_to_missing?(*) = true
    def method_missing(name, *arguments, &block) = Coexec.apart.send(name, *arguments, &block)

    #: () -> void
    def purge
      ActiveStorage.__each_stand_in(Attachment, @record) do |each|
        each.send(Coexec.maybe ? :purge : :purge_later)
        each.destroy if Coexec.maybe
      end
      @record.touch if @record.persisted? && Coexec.maybe
      Coexec.may_raise
    end
    %i[purge_later detach destroy destroy_all].each { |name| alias_method name, :purge }

    # The storage service is outside code, and has its turns before the save and after it.
    def attach(*)
      @record.__attachments_given(@name)
      (!@record.persisted? || @record.changed? || @record.save.tap { Coexec.may_raise }) && self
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
      __attached(name, ActiveStorage::Attachment, ["with_attached_#{name}"], %w[attachment attachments blob blobs]) do
        ActiveStorage::Attached.new(self, name)
      end
      __on_attached(:save, :after, name) { ActiveStorage.__change_files(self) if __attached_changed?(name) }
    end
    alias has_many_attached has_one_attached

    # To read one is to build it if there is none, and then it is saved with its record.
    def has_rich_text(name, **)
      __attached(name, ActionText::RichText, ["with_rich_text_#{name}", "with_rich_text_#{name}_and_embeds"], []) do
        __attachments_changed(name) if ActiveStorage.__hooked?
        Coexec.apart
      end
      %i[create update].each do |event|
        __on_attached(event, :after, name) do
          next unless __attached_changed?(name)

          ActiveStorage.__each_stand_in(ActionText::RichText, self) do |text|
            Coexec.maybe ? text.destroy : text.__store(Coexec.maybe ? :create : :update)
          end
        end
      end
    end

    def __attached(name, model, scopes, parts, &reader)
      holder = @__association_methods || self
      holder.define_method(name, &reader)
      holder.define_method("#{name}=") { |_| __attachments_given(name) }
      holder.inert("#{name}?", "rich_text_#{name}", *parts.map { |part| "#{name}_#{part}" }, gives: :apart)
      scopes.each { |own| scope(own, -> {}) }
      @__has_attachments = true
      after_save :__touch_for_attachments
      __on_attached(:destroy, :before, name) { ActiveStorage.__lose(model, self) }
    end

    # It keeps its place among the model's callbacks, and is taken out again if it would have nothing to run.
    #: (Symbol, Symbol, Symbol) { () -> void } -> void
    def __on_attached(event, kind, name, &block)
      step = :"__#{event}_attached_#{name}"
      define_method(step, &block)
      send("#{kind}_#{event}", step)
      Coexec.once_loaded { skip_callback(event, kind, step) unless ActiveStorage.__hooked? }
    end
  end

  inert :attachment_changes, gives: :apart

  #: (Symbol) -> untyped
  def __attached_changed?(name) = instance_variable_get(:"@__#{name}_attached")

  #: (Symbol) -> void
  def __attachments_given(name) = Coexec.may_raise.then { __attachments_changed(name) }

  def __attachments_changed(name)
    instance_variable_set(:"@__#{name}_attached", true) if ActiveStorage.__hooked?
    @__has_new_attachments = true
  end

  #: (?boolish) -> void
  def __touch_for_attachments(are_changed = @__has_new_attachments)
    touch_later if are_changed && self.class.__feels_touch?(nil) && Coexec.maybe
  end
end
