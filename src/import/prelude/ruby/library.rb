# The parts of the standard library that run the application's code, or hand its objects back.
module Singleton
  def self.included(base)
    base.define_singleton_method(:instance) { @instance ||= new }
  end
end

module Forwardable
  # It hides ActiveSupport's, whose form it takes too where both are loaded.
  #: (*untyped, **untyped) -> void
  def delegate(*names, **targets)
    return super unless names.empty?

    targets.each { |methods, target| def_delegators(target, *methods) }
  end
  alias instance_delegate delegate

  def def_delegators(target, *names) = names.each { |name| def_delegator(target, name) }

  def def_delegator(target, name, own_name = name)
    define_method(own_name) do |*arguments, **options, &block|
      __delegate(target).send(name, *arguments, **options, &block)
    end
  end
  alias def_instance_delegator def_delegator
  alias def_instance_delegators def_delegators
end

class Object
  def __delegate(target)
    return target if target.is_a?(Module)

    first, *rest = target.to_s.delete_prefix("self.").split(".")
    start = if first.start_with?("@@")
              Coexec.setting(self, first)
            elsif first.start_with?("@")
              instance_variable_get(first)
            end
    unless first.start_with?("@")
      start = first.match?(/\A[A-Z]/) ? (is_a?(Module) ? self : self.class).const_get(first) : send(first)
    end
    rest.inject(start) { |object, name| object.send(name) }
  end

  def DelegateClass(_class) = SimpleDelegator
end

class Delegator
  def initialize(object) = __setobj__(object)

  #: (untyped) -> untyped
  def ==(other) = equal?(other) || __getobj__ == other

  #: () -> untyped
  def to_s = __getobj__.to_s

  def respond_to_missing?(*) = true
  def method_missing(name, *arguments, **options, &block) = __getobj__.send(name, *arguments, **options, &block)
end

class SimpleDelegator < Delegator
  def __setobj__(object) = @delegate = object
  def __getobj__ = @delegate
end

class Thread
  CURRENT = allocate

  def self.current = CURRENT

  #: (*untyped) -> untyped
  def self.start(...) = new(...)

  # What it does overlaps what follows, and not in the same transaction.
  def initialize(*arguments)
    @__value = if Coexec.writes? { yield(*arguments) }
                 Coexec.gap("a thread that writes")
               else
                 # It may not have got anywhere yet.
                 Coexec.maybe ? yield(*arguments) : Coexec.unknown
               end
  end

  #: () -> untyped
  def value = @__value

  #: (Symbol, ?untyped) ?{ () -> untyped } -> untyped
  def fetch(name, other = nil) = self[name] || (block_given? ? yield : other)

  def [](name) = instance_variable_get("@#{name}")
  alias thread_variable_get []

  def []=(name, value)
    instance_variable_set("@#{name}", value)
  end
  alias thread_variable_set []=
end

class Fiber
  #: (*untyped) -> void
  def initialize(*) = Coexec.gap("a fiber")
end

class Mutex
  def synchronize = yield
end

class Monitor < Mutex; end

module Timeout
  class Error < RuntimeError; end

  #: (*untyped) ?{ (*untyped) -> untyped } -> untyped
  def self.timeout(*) = yield.tap { Coexec.may_raise }
end

module Benchmark
  %i[measure realtime ms].each do |name|
    define_singleton_method(name) { |*, &block| block.call.then { Coexec.number } }
  end
end

module Coexec
  # An object or a library that writes nothing, whatever it is asked and given. It may give that back.
  module Quiet
    def respond_to_missing?(*) = true

    #: (*untyped) ?{ (*untyped) -> untyped } -> untyped
    def warn(*, &block) = method_missing(:warn, &block)

    #: () -> untyped
    def __answer = @__holds_a_writer ? Coexec.anything : Coexec.unknown

    #: (Symbol, *untyped) -> void
    def __given(*call)
      return Coexec.hand_over(*call) unless Coexec.stray(*call)

      @__holds_a_writer = true unless Coexec.booting?
    end

    def method_missing(name, *arguments, &block)
      result = __answer
      __given(name, *arguments)
      return result if Coexec.use_library(self, name, &block) || !block
      return Coexec.run_unseen(name, block).then { result } if Coexec.booting?

      Coexec.any_times do
        own = block.call(Coexec::Silent.new, Coexec.unknown)
        result = own if Coexec.can_write?(own)
      end
      result
    end
  end

  # An object that is like a value that isn't known, but for its own methods.
  module StandIn
    #: () -> untyped
    def __value = Coexec.unknown

    #: (untyped) -> bool
    def is_a?(_other) = Coexec.maybe
    alias kind_of? is_a?
    alias == is_a?

    #: (Symbol, *untyped) ?{ (*untyped) -> untyped } -> untyped
    def method_missing(name, *arguments, &block) = __value.send(name, *arguments, &block)
  end

  # The text of a file that has been run, so that `eval` has nothing left to do.
  class Script
    include StandIn
  end

  # That of one which is not in the source, and so does nothing wherever it is run.
  class AbsentScript < Script; end

  # Hands each call to a block.
  class Forwarder
    def initialize(&block)
      @block = block
    end

    def method_missing(*call, &) = @block.call(*call, &)
  end

  class Silent
    include Quiet
    include Sealed
  end

  # Makes libraries of that kind, given their names.
  def self.quiet(*names)
    names.each do |name|
      owner = name.split("::").inject(Object) do |outer, part|
        outer.__own_constant(part) || outer.const_set(part, Class.new)
      end
      owner.extend(Quiet)
      owner.include(Quiet)
    end
  end
end

# These yield at most once, and give what their block does.
%w[File Tempfile Dir StringIO CSV].each do |name|
  Object.const_set(name, Class.new).singleton_class.class_eval do
    %i[open create mktmpdir chdir].each do |method|
      define_method(method) do |*, &block|
        Coexec.may_raise
        block ? block.call(Coexec.unknown) : Coexec.unknown
      end
    end

    def new(*) = Coexec.unknown

    def method_missing(_name, *, &block)
      Coexec.may_raise
      Coexec.any_times { block.call(Coexec.unknown) } if block
      Coexec.unknown
    end
  end
end

def File.join(*parts) = parts.map(&:to_s).join("/")
def File.dirname(*) = Coexec.text
def File.expand_path(path, *) = "#{Coexec.text}/#{path}"

# Code that is read while booting is taken to be run.
#: (untyped, *untyped, **untyped) -> untyped
def File.read(path, *, **)
  path = path.to_s if !Coexec.data?(path) && path.instance_of?(Coexec::SourcePath)
  return method_missing(:read) unless Coexec.booting? && Coexec.ending(path)&.end_with?(".rb")

  require_relative(path)
  is_run = Coexec.run?(path)
  return Coexec::AbsentScript.new if is_run.nil?

  is_run ? Coexec::Script.new : method_missing(:read)
end

#: (*untyped, **untyped) ?{ (untyped) -> void } -> untyped
def Dir.glob(*patterns, **options, &block)
  is_of_code = Coexec.booting? && patterns.size == 1 && options.empty? && !patterns[0].instance_of?(Array)
  return method_missing(:glob, &block) unless is_of_code && Coexec.ending(patterns[0].to_s)&.end_with?(".rb")

  found = Coexec.unknown.to_a.map { Coexec::Found.new(patterns[0].to_s) }
  block ? found.each(&block) : found
end
Dir.singleton_class.alias_method :[], :glob

ENV = Coexec.unknown
Coexec.quiet("Logger", "Math", "Process", "FileUtils", "Base64", "CGI", "ERB::Util", "Marshal")

[Process, FileUtils, Base64, Marshal].each do |library|
  library.define_singleton_method(:method_missing) do |*arguments, &block|
    Coexec.may_raise
    super(*arguments, &block)
  end
end

%w[JSON YAML].each do |name|
  Object.const_set(name, Module.new).define_singleton_method(:method_missing) do |*|
    Coexec.may_raise
    Coexec.unknown
  end
end

# These may bring back any object.
{ Marshal => %i[load restore], YAML => %i[unsafe_load] }.each do |library, names|
  names.each { |name| library.define_singleton_method(name) { |*| Coexec.may_raise.then { Coexec.anything } } }
end

module ObjectSpace
  #: (?Module) ?{ (untyped) -> void } -> untyped
  def self.each_object(*, &block) = Coexec.anything.to_a.then { |all| block ? all.each(&block) : all }

  #: (*untyped) -> untyped
  def self.define_finalizer(_object, block = nil, &given) = Coexec.run_unseen(:define_finalizer, block || given)
end

module Concurrent
  class Map < Hash
    #: (*untyped) -> void
    def initialize(*, &block) = super(nil, &block)

    #: (untyped) { () -> untyped } -> untyped
    def compute_if_absent(key) = key?(key) ? self[key] : self[key] = yield

    #: (untyped, ?untyped) ?{ (untyped) -> untyped } -> untyped
    def fetch_or_store(key, value = nil) = compute_if_absent(key) { block_given? ? yield(key) : value }

    #: (Symbol, *untyped) ?{ (*untyped) -> untyped } -> untyped
    def method_missing(name, *) = Coexec.gap("`#{name}` of a `Concurrent::Map`")
  end
end
