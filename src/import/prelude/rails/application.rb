# The application, its configuration, and the hooks that run while it boots.
module Coexec
  @options = {}
  @hooks = []
  @last_hooks = []
  @entry_sources = []

  class << self
    attr_reader :options, :hooks
    attr_reader :defaults, :rails_version

    # Versions are as 61 for 6.1. Without a lock file, the Gemfile and the defaults are the best guess.
    #: (Integer?) -> void
    def defaults=(version)
      @defaults = version
      listed = gem_version("activerecord").presence || gem_version("rails").presence
      locked = listed && version_number(listed)
      @rails_version = [version, locked].compact.max || 61
      @rails_patch = (listed.split(".")[2]&.to_i if locked == @rails_version)
    end

    # `version` is as 26 for 2.6. Without a lock file, it may be either.
    #: (String, Integer) -> bool
    def gem_since?(name, version) = gem_version(name).then { _1.present? ? version_number(_1) >= version : maybe }

    # Whether Rails has a change that came with a patch release of some versions, as `70 => 3` for 7.0.3.
    #: (Hash[Integer, Integer]) -> bool
    def patched?(firsts)
      first = firsts[rails_version]
      return rails_version > firsts.keys.min unless first

      @rails_patch ? @rails_patch >= first : maybe
    end

    def since?(version) = (defaults || 0) >= version

    # A setting of ActiveRecord's, which may be on since the defaults of some version.
    def option(name, since: nil) = options.fetch(name.to_s) { since && since?(since) }

    # One that is on until the defaults of some version, which is also the first to have it.
    #: (Symbol, Integer) -> bool
    def option_off?(name, since) = rails_version >= since && !options.fetch(name.to_s) { !since?(since) }

    def initialized
      hooks.each(&:call)
      @hooks = nil
    end

    def later(&block) = hooks ? hooks << block : block.call

    # Has a block list ways into the application, once all of it is loaded.
    def lists_entries(&block) = @entry_sources << block

    def once_loaded(&block) = @last_hooks << block

    # By these, `User.delete(id)` is told from `list.delete(id)` in code that is judged by its text.
    #: () -> void
    def name_models = writers(:collections, *models.map { |each| each.name.demodulize })

    def finish_boot
      each_alone(@last_hooks, &:call)
      jumps_roll_back?
      last_object_commits?
      all = models
      each_alone(all) { |model| model.instance_variable_set(:@__table_name, model.table_name) }
      each_alone(all, &:__define_attributes)
      each_alone(all.flat_map { |model| model.__reflections.values }.uniq, &:settle)
      each_alone(all) { |model| ActiveRecord::Internals.watch(model) }
      each_alone(all) { |model| ActiveRecord::Cascade.settle(model) }
      each_alone(all, &:__settle)
      all.each do |model|
        entry(model, "#{model.name}.destroy", line(model), []) { record(model, given_row(model)).__loaded.destroy }
      end
      each_alone(@entry_sources, &:call)
    end

    # A call of Rails' that writes nothing itself, but may keep what it is given.
    #: (Symbol, *untyped) ?{ (*untyped) -> untyped } -> untyped
    def unmodelled(name, *arguments, &block) = hand_over(name, *arguments, block).then { unknown }

    # The class that a computed name stands for.
    def any_class(_scope, name) = matching_classes(name)&.then { |all| any_of(all) } || anything

    def migration_failed(migration)
      change_schema(
        {
          op: :unknown, what: "the migration `#{migration.name}`, which can't be evaluated", may_write: false
        }
      )
    end
  end

  self.defaults = nil

  class RecordOptions
    def method_missing(name, *arguments)
      if name.end_with?("=")
        Coexec.options[name.to_s.chop] = arguments[0]
      else
        Coexec.options.fetch(name.to_s) { Coexec.unknown }
      end
    end
  end

  class Configuration
    def load_defaults(version) = Coexec.defaults = Coexec.version_number(version)
    def active_record = RecordOptions.new
    def action_mailer = Forwarder.new { |*call, &block| ActionMailer.__use(*call, &block) }
    def middleware = MIDDLEWARE
    alias app_middleware middleware
    def to_prepare(&block) = Coexec.later(&block)
    alias after_initialize to_prepare
    alias before_initialize to_prepare
    alias before_eager_load to_prepare
    def before_configuration = yield
    def x = CUSTOM_CONFIGURATION
    def wrap(*) = yield
    def respond_to_missing?(*) = true

    # Another environment may set it otherwise, so only one that may write, or may yet be given code, is read back.
    def method_missing(name, *arguments)
      slot = "@#{name.to_s.chomp('=')}"
      Coexec.hand_over(name, *arguments) unless equal?(CUSTOM_CONFIGURATION)
      return instance_variable_set(slot, arguments[0]) if name.end_with?("=")

      value = instance_variable_get(slot)
      is_open = Coexec.booting? && !Coexec.data?(value) && (value.is_a?(Array) || value.is_a?(Hash))
      is_open || Coexec.can_write?(value) ? value : Coexec.unknown
    end
  end

  CUSTOM_CONFIGURATION = Configuration.new

  class Environment
    def ==(other) = Coexec.booting? ? other.to_s == "production" : Coexec.maybe
    def to_s = Coexec.booting? ? "production" : Coexec.text
    def method_missing(name, *) = name.end_with?("?") ? self == name.to_s.chop : to_s.send(name)
  end

  # A cache may give back what an earlier request put in it, which is like what this one would.
  class Cache
    include Quiet
    include Sealed

    def fetch(*, **)
      return Coexec.outside unless block_given?
      return yield if Coexec.maybe

      Coexec.gives_store? { yield } ? Coexec.anything : Coexec.unknown
    end

    def read(*) = Coexec.outside
  end
end

module Rails
  class Railtie
    include Coexec::Setup

    CONFIGURATION = Coexec::Configuration.new

    class << self
      def config = CONFIGURATION
      def instance = @instance ||= new
      def initializer(*, **, &block) = Coexec.later { instance.instance_exec(instance, &block) }
      def configure(&block) = instance.instance_eval(&block)
      def method_missing(name, *arguments, **options, &block) = instance.send(name, *arguments, **options, &block)
    end

    def config = CONFIGURATION
    def configure(&block) = instance_eval(&block)
    def reloader = config
    def middleware = config.middleware
    def method_missing(...) = Coexec.unmodelled(...)
  end

  class Engine < Railtie
    def self.isolate_namespace(namespace)
      @namespace = namespace
      unless namespace.respond_to?(:table_name_prefix)
        namespace.define_singleton_method(:table_name_prefix) { "#{name.underscore.tr('/', '_')}_" }
      end
    end

    def routes(&block)
      Coexec::Routes.new(self.class.instance_variable_get(:@namespace)&.name&.underscore).tap do |all|
        all.draw(&block) if block
      end
    end
  end

  class Application < Engine
    def executor = Coexec::Executor
    def load_seed = Coexec.gap("`load_seed`")
  end

  class << self
    def application = Application.instance
    def configuration = application.config
    def env = Coexec::Environment.new
    def root = Coexec.booting? ? Coexec::SourcePath.new([]) : Coexec.unknown
    def logger = Coexec::Silent.new
    def cache = Coexec::Cache.new
    def error = Coexec::Reporter
    def method_missing(...) = Coexec.unmodelled(...)
  end
end

module Coexec
  module Executor
    def self.wrap(*) = yield
  end

  module Reporter
    extend Quiet

    def self.record(*) = yield

    #: (*Class, ?fallback: Proc?, **untyped) { () -> untyped } -> untyped
    def self.handle(*, fallback: nil, **)
      yield
    rescue StandardError
      fallback&.call
    end
  end
end

module ActiveSupport
  def self.method_missing(...) = Coexec.unmodelled(...)

  module ToJsonWithActiveSupportEncoder; end

  module Notifications
    @subscribers = []

    def self.subscribe(pattern = nil, object = nil, &block)
      Coexec.hand_over(:subscribe, block || object)
      @subscribers << [pattern, block || object]
    end
    singleton_class.alias_method :monotonic_subscribe, :subscribe

    def self.instrument(name, payload = {})
      result = yield payload if block_given?
      @subscribers.each do |pattern, code|
        Coexec.gap_if_writing("a subscriber that may write", code) if pattern.nil? || pattern === name
      end
      result
    end
  end

  class Subscriber
    #: (Symbol | String, *untyped, **untyped) -> void
    def self.attach_to(*, **) = Notifications.subscribe(nil, self)
  end

  class LogSubscriber < Subscriber
    inert :logger, :debug, :info, :warn, :error, :fatal, :color
  end
end

module I18n
  extend Coexec::Quiet

  def self.with_locale(*) = yield
  singleton_class.inert :t, :translate, :l, :localize, gives: :text
end

Coexec.quiet("ActionCable", "Mime::Type", "GlobalID", "SignedGlobalID")

[GlobalID, SignedGlobalID].each do |library|
  %i[new create].each { |name| library.define_singleton_method(name) { |*| Coexec::Locator.new } }
  library.define_singleton_method(:parse) { |*| Coexec::Locator.new if Coexec.maybe }
  library.singleton_class.inert :find, gives: :anything
end

module GlobalID::Locator
  def self.method_missing(*) = Coexec.anything
end

module GlobalID::Identification; end

# A record's global id, which is text but for finding the record again.
class Coexec::Locator
  include Coexec::StandIn
  include Coexec::Sealed

  %i[find model_class].each { |name| define_method(name) { |*| Coexec.anything } }
end
