# What every object can do.
module Kernel; end

class Object
  include Kernel

  # Ruby's own takes nothing, so what gets here is for an ancestor outside the application.
  #: (*untyped) ?{ (*untyped) -> untyped } -> void
  def initialize(*given, &block)
    return if Coexec.booting? || is_a?(Coexec::Sealed) || !(Coexec.can_write?(given) || Coexec.can_write?(block))

    Coexec.cases(self.class) do |own|
      outside = own.ancestors.detect(&:__outside?)
      Coexec.gap("`new` of `#{outside.name}`, which is given something that can write") if outside
    end
  end

  def !=(other) = !(self == other)
  def ===(other) = self == other
  def =~(_other) = Coexec.unknown
  def !~(other) = !(self =~ other)
  def <=>(_other) = Coexec.number
  def instance_of?(other) = self.class == other
  def itself = self
  def freeze = self
  def to_s = Coexec.text

  # With no name it is some other `method`, such as a request's.
  #: (?Symbol) -> untyped
  def method(name = nil) = name ? ->(*arguments, &block) { send(name, *arguments, &block) } : method_missing(:method)
  alias public_method method

  #: (?Symbol, *untyped) -> Enumerator
  def to_enum(name = :each, *arguments)
    Enumerator.new { |yielder| send(name, *arguments) { |*values| yielder.yield(*values) } }
  end
  alias enum_for to_enum
  def initialize_copy(_other) = nil
  def initialize_dup(other) = initialize_copy(other)
  def clone(**) = __copy.tap { |copy| copy.initialize_copy(self) }
  def dup = __copy.tap { |copy| copy.initialize_dup(self) }

  #: (untyped) -> untyped
  def remove_instance_variable(name) = instance_variable_get(name).tap { instance_variable_set(name, nil) }

  #: (Symbol, ?Proc) ?{ (*untyped) -> untyped } -> Symbol
  def define_singleton_method(name, body = nil, &block)
    what = "a method that one object is given"
    __overridable?([name]) ? Coexec.gap(what) : __gain(what, block || body)
    name
  end

  # Whether new methods of these names could change what the application does with it.
  #: (Array[Symbol]) -> bool
  def __overridable?(names) = !Coexec.data?(self) && names.any? { |name| Coexec.overrides?(self.class, name) }

  alias __loop loop

  # `StopIteration` ends it. To wait for that everywhere would let any outside call end it.
  #: () { () -> void } -> untyped
  def loop(&block)
    calls = Coexec.calls_in(block)
    is_reading = calls.include?(:next) || calls.include?(:peek)
    return __loop(&block) unless is_reading || calls.include?(:raise)

    begin
      __loop(&block)
    rescue StopIteration => e
      Coexec.raise(e) unless is_reading || e.is_a?(StopIteration)
    end
  end

  # What an object gains while booting makes a gap of each later call of a method that it seems to lack.
  #: (String, *untyped) -> void
  def __gain(what, *code)
    @__own_code = [*@__own_code, *code] if Coexec.booting? && !Coexec.data?(self)
    Coexec.gap_if_writing(what, *code)
  end

  def extend(*modules)
    what = "a module that one object is extended with"
    modules.each do |other|
      __overridable?(other.instance_methods(false)) ? Coexec.gap(what) : __gain(what, other)
    end
    self
  end

  def raise(error = Coexec.exception, *arguments, **options)
    return Coexec.raise(error.is_a?(String) ? RuntimeError : error) if Coexec.data?(error)

    if error.is_a?(Class) && !error.__prelude? && !error.__outside?
      error = error.new(*arguments.first(1), **options.except(:cause))
    end
    Coexec.raise(error.is_a?(String) || error.nil? ? RuntimeError : error)
  end
  alias fail raise

  def exit(*) = raise(SystemExit)
  alias abort exit
  alias exit! exit

  # A library's own `require` or `load`, such as Bundler's or Marshal's, loads none of the application's files.
  #: () -> bool
  def __loads_files? = !Coexec.data?(self) && (self == Kernel || !is_a?(Module) || !(__outside? || __prelude?))

  #: (*untyped) -> untyped
  def require(*paths)
    is_kernels = __loads_files? || (!Coexec.data?(self) && __prelude?)
    is_kernels ? Coexec.load_file(paths[0], false) : method_missing(:require, *paths)
  end

  def require_relative(path) = Coexec.load_file(path, true)
  alias require_dependency require_relative

  #: (*untyped) -> untyped
  def load(*arguments)
    __loads_files? && !arguments.empty? ? require_relative(arguments[0]) : method_missing(:load, *arguments)
  end

  def Array(value) = value.__splat
  def String(value) = value.to_s

  #: (untyped, *untyped, ?exception: untyped) -> untyped
  def Integer(value, *, exception: true) = __converted(value.to_i, exception)

  #: (*untyped, ?exception: untyped) -> untyped
  def Float(*, exception: true) = __converted(Coexec.number, exception)
  alias BigDecimal Float
  alias Rational Float

  #: (?untyped, *untyped) -> untyped
  def p(value = nil, *) = value
  alias pp p

  # With no arguments it is some other `format`, such as a request's.
  #: (*untyped) -> untyped
  def format(*arguments) = arguments.empty? ? method_missing(:format) : Coexec.text

  inert :puts, :print, :printf, :warn, :using, :at_exit, :trap, :srand, :gem, gives: nil
  inert :sprintf, :to_json, :to_yaml, :to_xml, :__dir__, gives: :text
  inert :inspect, gives: :literal
  inert :sleep, :rand, :hash, :object_id, gives: :number
  inert :frozen?, :system, gives: :maybe
  inert :caller, :caller_locations, :methods, :public_methods, :Pathname

  #: () -> Binding
  def binding = Binding.new

  #: (untyped) -> untyped
  def URI(_text) = __converted(Coexec.unknown, true)

  # What the syntax needs.

  def __splat = respond_to?(:to_a) ? to_a : [self]
  def __parts = self.class.method_defined?(:to_ary) ? to_ary : self
  def __pairs = to_hash
  def __some_items = __elements
  def __changed_in_place(reader, value) = (send("#{reader}=", value) if respond_to?("#{reader}=", true))
  def __send_unknown(_name, _count) = Coexec.gap("`send` with a name that is computed")

  #: (untyped, bool) -> untyped
  def __converted(value, raises)
    return if !raises && Coexec.maybe

    Coexec.may_raise
    value
  end
end

class NilClass
  def to_s = ""
  def to_a = []
  def to_h = {}
  def to_i = 0
  def to_f = 0
  def to_d = 0
  def &(_other) = false
  def |(other) = !!other
  def =~(_other) = nil
  def __pairs = {}
end

module Coexec
  # The prelude's own `ensure` is passed over by an exception that nothing rescues. This one is not.
  #: (Proc) { () -> void } -> untyped
  def self.ensuring(body, &cleanup) = watched { __ensure(body, cleanup) }

  #: (Proc, Proc) -> untyped
  def self.__ensure(body, cleanup)
    body.call
  ensure
    cleanup.call
  end

  # One of the paths that `Dir.glob` gives.
  class Found
    include StandIn

    attr_reader :__pattern

    #: (String) -> void
    def initialize(pattern)
      @__pattern = pattern
    end

    #: () -> String
    def __value = Coexec.text
  end

  #: (untyped, bool) -> bool
  def self.load_file(path, is_relative)
    !data?(path) && path.instance_of?(Found) ? require_matching(path.__pattern) : require(path, is_relative)
  end

  class Main
    def include(*modules) = Object.include(*modules)
    inert :private, :public, gives: nil
  end

  class Boolean
    def &(other) = self && !!other
    def |(other) = self || !!other
    def ^(other) = self != !!other
    def to_s = self ? "true" : "false"

    #: (Symbol, *untyped) -> untyped
    def method_missing(*) = Coexec.booting? ? super : raise(NoMethodError)
  end
end

class Binding
  include Coexec::Sealed

  inert :local_variable_get, gives: :anything

  #: (*untyped) -> untyped
  def local_variable_set(*) = Coexec.gap("a variable that is set through a binding")
end

class TrueClass; end
class FalseClass; end
class BasicObject; end

class Proc
  def self.new(&block) = block

  def to_proc = self

  #: (untyped) -> untyped
  def <<(other) = ->(*arguments) { call(other.call(*arguments)) }

  def >>(other) = ->(*arguments) { other.call(call(*arguments)) }
  inert :parameters, :source_location

  #: (?Integer, ?Array[untyped]) -> Proc
  def curry(count = arity < 0 ? -1 - arity : arity, given = [])
    ->(*more) { (given + more).then { |all| all.size >= count ? call(*all) : curry(count, all) } }
  end
end

class UnboundMethod
  def initialize(owner, name)
    @owner = owner
    @name = name
    # It stays what it is now, whatever is defined later.
    owner.alias_method(@name = :"__#{name}_#{Coexec.here}", name) if Coexec.booting? && Coexec.known?(name)
  end

  def bind(object) = ->(*arguments, &block) { bind_call(object, *arguments, &block) }
  def bind_call(object, *arguments, &block) = @owner.__invoke(object, @name, *arguments, &block)
  inert :arity, :parameters, :owner, :source_location
end
