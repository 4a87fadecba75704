# Gems: interactor
module Interactor
  class Failure < StandardError
    attr_reader :context

    #: (?Context?) -> void
    def initialize(context = nil)
      @context = context
    end
  end

  class Context < OpenStruct
    #: () -> bool
    def failure? = !!@has_failed

    #: () -> bool
    def success? = !failure?

    #: (?Hash[Symbol, untyped]) -> bot
    def fail!(pairs = {})
      pairs.each { |name, value| self[name] = value }
      @has_failed = true
      raise Failure.new(self)
    end

    #: (Interactor) -> void
    def called!(interactor) = @called = [*@called, interactor]

    #: () -> void
    def rollback!
      @called&.reverse_each(&:rollback) unless @is_rolled_back
      @is_rolled_back = true
    end
  end

  #: (Class) -> void
  def self.included(base) = base.extend(ClassMethods)

  module ClassMethods
    # A subclass does not inherit them.
    #: (Symbol) -> Array[Symbol | Proc]
    def __hooks(kind) = instance_variable_get("@__#{kind}_hooks") || []

    %i[before after around].each do |kind|
      define_method(kind) do |*hooks, &block|
        instance_variable_set("@__#{kind}_hooks", [*__hooks(kind), *hooks, *block])
      end
    end

    #: (?untyped) -> Context
    def call(context = {}) = new(context).tap(&:run).context

    #: (?untyped) -> Context
    def call!(context = {}) = new(context).tap(&:run!).context
  end

  attr_reader :context

  #: (?untyped) -> void
  def initialize(context = {})
    @context = context.is_a?(Context) && !Coexec.data?(context) ? context : Context.new(context)
  end

  #: () -> void
  def call = nil

  #: () -> void
  def rollback = nil

  # In older versions it swallows the failure of any context, and not only that of its own.
  #: () -> void
  def run
    run!
  rescue Failure
    raise if !context.failure? && Coexec.maybe
  end

  #: () -> void
  def run!
    __run_inside(self.class.__hooks(:around))
  rescue StandardError
    context.rollback!
    raise
  end

  #: (Array[Symbol | Proc]) -> void
  def __run_inside(arounds)
    return __run_hook(arounds.first, -> { __run_inside(arounds.drop(1)) }) unless arounds.empty?

    self.class.__hooks(:before).each { |hook| __run_hook(hook) }
    call
    context.called!(self)
    self.class.__hooks(:after).reverse_each { |hook| __run_hook(hook) }
  end

  #: (Symbol | Proc, *Proc) -> void
  def __run_hook(hook, *inner) = hook.is_a?(Symbol) ? send(hook, *inner) : instance_exec(*inner, &hook)

  module Organizer
    #: (Class) -> void
    def self.included(base) = base.include(Interactor).include(Steps).extend(Declaring)

    module Declaring
      #: (*Class) -> void
      def organize(*steps) = @organized = steps.flatten

      #: () -> Array[Class]
      def organized = @organized || []
    end

    module Steps
      #: () -> void
      def call = self.class.organized.each { |step| step.call!(context) }
    end
  end
end
