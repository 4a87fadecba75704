# What every object can do.
module Kernel; end

class Object
  include Kernel

  def initialize(*) = nil
  def !=(other) = !(self == other)
  def ===(other) = self == other
  def =~(_other) = Coexec.unknown
  def !~(other) = !(self =~ other)
  def <=>(_other) = Coexec.number
  def instance_of?(other) = self.class == other
  def itself = self
  def freeze = self
  def to_s = Coexec.text
  def method(name) = ->(*arguments, &block) { send(name, *arguments, &block) }
  def to_enum(name = :each, *arguments) = [].tap { |all| send(name, *arguments) { |each| all << each } }
  alias enum_for to_enum
  def initialize_copy(_other) = nil
  def initialize_dup(other) = initialize_copy(other)
  def clone(**) = __copy.tap { |copy| copy.initialize_copy(self) }
  def dup = __copy.tap { |copy| copy.initialize_dup(self) }
  def remove_instance_variable(name) = instance_variable_set(name, nil)

  def extend(*modules)
    modules.each { |other| Coexec.gap("a module that one object is extended with") if Coexec.can_write?(other) }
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

  def require(path) = Coexec.require(path, false)
  def require_relative(path) = Coexec.require(path, true)
  alias load require_relative
  alias require_dependency require_relative

  def Array(value) = value.__splat
  def String(value) = value.to_s
  def Integer(value, *) = __converted(value.to_i)
  def Float(*) = __converted(Coexec.number)
  alias BigDecimal Float
  alias Rational Float


  inert :puts, :p, :pp, :print, :printf, :warn, :sleep, :using, :at_exit, :trap, :srand, :gem, :private, :public,
        gives: nil
  inert :format, :sprintf, :to_json, :to_yaml, :to_xml, :__dir__, gives: :text
  inert :inspect, gives: :literal
  inert :rand, :hash, :object_id, gives: :number
  inert :frozen?, :system, gives: :maybe
  inert :caller, :caller_locations, :binding, :methods, :public_methods, :URI, :Pathname

  # What the syntax needs.

  def __splat = respond_to?(:to_a) ? to_a : [self]
  def __parts = is_a?(Enumerable) && respond_to?(:to_ary) ? to_ary : self
  def __pairs = to_hash
  def __some_items = __elements
  def __changed_in_place(reader, value) = (send("#{reader}=", value) if respond_to?("#{reader}="))
  def __send_unknown(_name, _count) = Coexec.gap("`send` with a name that is computed")

  def __converted(value)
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
  class Main
    def include(*modules) = Object.include(*modules)
  end

  class Boolean
    def &(other) = self && !!other
    def |(other) = self || !!other
    def ^(other) = self != !!other
    def to_s = self ? "true" : "false"
  end
end

class TrueClass; end
class FalseClass; end
class BasicObject; end

class Proc
  def self.new(&block) = block

  def to_proc = self
  def curry(*) = self
  def >>(other) = ->(*arguments) { other.call(call(*arguments)) }
  inert :parameters, :source_location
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
