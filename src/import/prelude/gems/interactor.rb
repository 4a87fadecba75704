# Gems: interactor
module Interactor
  class Failure < StandardError; end

  class Context < OpenStruct
    def failure? = !!@has_failed
    def success? = !failure?
    def called = @called ||= []

    def fail!(pairs = {})
      pairs.each { |name, value| self[name] = value }
      @has_failed = true
      raise Failure
    end
  end

  def self.included(base) = base.include(ActiveSupport::Callbacks).extend(ClassMethods)

  module ClassMethods
    %i[before after around].each do |kind|
      define_method(kind) { |*hooks, &block| set_callback(:call, kind, *hooks, &block) }
    end

    def call(context = {}) = new(context).tap(&:run).context
    def call!(context = {}) = new(context).tap(&:run!).context
  end

  attr_reader :context

  def initialize(context = {})
    @context = context.is_a?(Context) ? context : Context.new(context)
  end

  def call = nil
  def rollback = nil
  def __run_around(callback, inner) = callback.filter.is_a?(Symbol) ? send(callback.filter, inner) : instance_exec(inner, &callback.filter)

  def run
    run!
  rescue Failure
    nil
  end

  def run!
    run_callbacks(:call) { call.then { context.called << self } }
  rescue StandardError
    context.called.reverse_each(&:rollback)
    context.called.clear
    raise
  end

  module Organizer
    def self.included(base)
      base.include(Interactor)
      base.define_singleton_method(:organize) { |*steps| define_method(:call) { steps.flatten.each { |step| step.call!(context) } } }
    end
  end
end
