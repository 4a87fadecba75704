# Gems: wisper
module Wisper
  extend Coexec::Quiet

  class Registration
    #: (untyped, Hash[Symbol, untyped]) -> void
    def initialize(listener, options)
      @listener = listener
      @options = options
    end

    #: (Publisher, String) -> bool
    def hears?(publisher, event)
      events, scopes = @options.values_at(:on, :scope).map { |each| Array.wrap(each) }
      (events.empty? || events.any? { |each| each.is_a?(Regexp) ? each.match?(event) : each.to_s == event }) &&
        (scopes.empty? || scopes.any? { |each| publisher.is_a?(each.to_s.constantize) })
    end

    #: (String, Array[untyped]) -> void
    def call(event, arguments)
      return @listener.call(*arguments) if @listener.is_a?(Proc)

      prefix = @options[:prefix] == true ? "on" : @options[:prefix] || nil
      name = [prefix, @options[:with] || event].compact.join("_")
      return unless @listener.respond_to?(name)
      return Coexec.gap("a listener that runs in the background") if @options[:async] || @options[:broadcaster]

      @listener.send(name, *arguments)
    end
  end

  @registrations = []

  class << self
    attr_reader :registrations

    # With a block, they listen only while it runs.
    #: (*untyped, **untyped) ?{ () -> untyped } -> untyped
    def subscribe(*listeners, **options)
      Coexec.gap("a listener that outlives its request") unless block_given? || Coexec.booting?
      earlier = @registrations
      @registrations += listeners.map { |listener| Registration.new(listener, options) }
      yield if block_given?
    ensure
      @registrations = earlier if block_given?
    end

    #: () -> Module
    def publisher = Publisher

    #: () -> void
    def clear = @registrations = []
  end

  module Publisher
    #: (Class) -> void
    def self.included(base)
      base.define_singleton_method(:subscribe) do |listener, **options|
        Wisper.subscribe(listener, **options, scope: self)
      end
    end

    #: (untyped, **untyped) -> self
    def subscribe(listener, **options) = tap { @__listening = [*@__listening, Registration.new(listener, options)] }

    #: (*Symbol) { (*untyped) -> void } -> self
    def on(*events, &block) = subscribe(block, on: events)

    #: (untyped, *untyped) -> self
    def broadcast(event, *arguments)
      Coexec.cases(event) do |own|
        next Coexec.gap("an event whose name is computed") unless Coexec.known?(own)

        name = own.to_s.tr("-", "_")
        [*@__listening, *Wisper.registrations].each { |each| each.call(name, arguments) if each.hears?(self, name) }
      end
      self
    end
    alias publish broadcast
  end
end
