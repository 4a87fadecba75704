# Code that waits for a class to be loaded.
module ActiveSupport
  @waiting = {}
  @loaded = {}

  HOOKS = {
    active_record: "ActiveRecord::Base", action_controller: "ActionController::Base",
    action_controller_base: "ActionController::Base", action_controller_api: "ActionController::API",
    active_job: "ActiveJob::Base", action_mailer: "ActionMailer::Base",
    action_dispatch_request: "ActionDispatch::Request", action_cable_connection: "ActionCable::Connection::Base",
    action_cable_channel: "ActionCable::Channel::Base", action_mailbox: "ActionMailbox::Base",
    active_storage_blob: "ActiveStorage::Blob", active_storage_attachment: "ActiveStorage::Attachment",
    active_storage_variant_record: "ActiveStorage::VariantRecord", action_text_rich_text: "ActionText::RichText"
  }.freeze
  # Each stands for the superclass of some of those.
  SHARED = {
    active_storage_record: %i[active_storage_blob active_storage_attachment active_storage_variant_record],
    action_text_record: %i[action_text_rich_text]
  }.freeze
  STAGES = %i[before_configuration before_initialize before_eager_load after_initialize after_routes_loaded].freeze
  # Of tests and of views, neither of which is followed.
  IGNORED = /(\A|_)(test|test_case|test_helper|fixtures?|fixture_set)\z|\Aaction_view\z/

  class << self
    #: (Symbol, **untyped) { (untyped) -> void } -> void
    def on_load(name, **options, &block)
      return Coexec.later { __hook(Rails.application, block, options) } if STAGES.include?(name)
      return SHARED[name].each { |each| on_load(each, **options, &block) } if SHARED.key?(name)
      return __hook(HOOKS[name].constantize, block, options) if HOOKS.key?(name)

      @loaded.fetch(name, []).each { |base| __hook(base, block, options) }
      @waiting[name] = [*@waiting[name], [block, options, Coexec.here]]
    end

    #: (Symbol, ?untyped) -> void
    def run_load_hooks(name, base = Object)
      @loaded[name] = [*@loaded[name], base]
      @waiting.fetch(name, []).each { |block, options, _| __hook(base, block, options) }
    end

    #: (untyped, Proc, Hash[Symbol, untyped]) -> void
    def __hook(base, block, options)
      return block.call(base) if options[:yield]

      base.is_a?(Module) ? base.class_exec(base, &block) : base.instance_exec(base, &block)
    end
  end

  # The rest are for classes that have no model here, and may be run at any time.
  Coexec.once_loaded do
    @waiting.each do |name, hooks|
      next if @loaded.key?(name) || name.match?(IGNORED)

      hooks.each do |block, _, at|
        Coexec.at(at) { Coexec.gap_if_writing("a hook for `#{name}` that may write", block) }
      end
    end
  end
end
