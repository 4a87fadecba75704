# Sets and structs.
class Set
  include Enumerable

  def self.[](*items) = new(items)

  def initialize(items = nil, &block)
    @items = (block ? items.map(&block) : Array(items)).uniq
  end

  def initialize_copy(_other) = @items = @items.dup
  def each(&block) = block ? @items.each(&block) && self : to_a
  def to_a = @items.dup
  def to_set = self
  def include?(item) = @items.include?(item)
  alias member? include?
  alias === include?
  def size = @items.size
  alias length size
  def empty? = @items.empty?
  def join(...) = @items.join(...)
  def add?(item) = (self << item unless include?(item))
  def merge(other) = tap { other.each { |item| self << item } }
  def delete(item) = tap { @items.delete(item) }
  def clear = tap { @items.clear }

  #: (untyped) -> boolish
  def delete?(item) = (delete(item) if include?(item))

  #: (untyped) -> untyped
  def subtract(other) = tap { @items -= other.to_a }

  #: (untyped) -> untyped
  def replace(other) = tap { @items = other.to_a.uniq }

  #: (untyped) -> boolish
  def disjoint?(other) = !intersect?(other)

  def subset?(other) = all? { |item| other.include?(item) }
  def superset?(other) = other.all? { |item| include?(item) }
  def intersect?(other) = @items.intersect?(other.to_a)
  def ==(other) = other.is_a?(Set) && subset?(other) && superset?(other)

  def <<(item)
    @items << item unless include?(item)
    self
  end
  alias add <<

  %i[delete_if keep_if map! collect! select! filter! reject!].each do |name|
    define_method(name) { |&block| @items.send(name, &block) && self }
  end

  %i[+ | - & union intersection difference].each do |name|
    define_method(name) { |other| Set.new(@items.send(name, other.to_a)) }
  end
end

module Coexec
  # What `Struct` and `Data` share.
  module Members
    def self.class_with(parent, names, block)
      made = Class.new(parent)
      made.attr_accessor(*names)
      made.define_singleton_method(:members) { names }
      made.define_singleton_method(:[]) { |*values, **named| new(*values, **named) }
      made.class_eval(&block) if block
      made
    end

    def initialize(*values, **named)
      values << named unless values.empty? || named.empty?
      self.class.members.each_with_index do |name, index|
        instance_variable_set("@#{name}", values.empty? ? named[name] : values[index])
      end
    end

    def members = self.class.members

    #: () -> untyped
    def deconstruct = self.class.members.map { |name| instance_variable_get("@#{name}") }

    #: () ?{ (*untyped) -> untyped } -> untyped
    def to_h(&block) = self.class.members.zip(deconstruct).to_h(&block)

    def deconstruct_keys(_keys) = to_h

    #: (untyped) -> untyped
    def [](name) = name.is_a?(Integer) ? deconstruct[name] : to_h[name.to_sym]

    #: (untyped) -> untyped
    def ==(other) = other.is_a?(self.class) && deconstruct == other.deconstruct

    def with(**changes) = self.class.new(**to_h.merge(changes))

    def []=(name, value)
      instance_variable_set("@#{name.is_a?(Integer) ? self.class.members[name] : name}", value)
    end
  end
end

class Struct
  include Coexec::Members

  alias to_a deconstruct
  alias values deconstruct

  #: () ?{ (*untyped) -> untyped } -> untyped
  def each(&block) = deconstruct.each(&block)

  #: () ?{ (*untyped) -> untyped } -> untyped
  def each_pair(&block) = to_h.each(&block)

  #: (*untyped) -> untyped
  def dig(*path) = to_h.dig(*path)

  def self.new(*given, **named, &block)
    return super unless self == Struct

    Coexec::Members.class_with(Struct, given.grep(Symbol), block)
  end
end

class Data
  include Coexec::Members

  def self.define(*names, &block) = Coexec::Members.class_with(Data, names, block)
  def self.new(*values, **named) = super(**(values.empty? ? named : members.zip(values).to_h))
end

class OpenStruct
  def initialize(pairs = nil)
    @pairs = ActiveSupport::OrderedOptions.new(pairs || {})
  end

  def [](name) = @pairs[name]
  def dig(*path) = @pairs.dig(*path)
  def to_h = @pairs.symbolize_keys

  #: () ?{ (*untyped) -> untyped } -> untyped
  def each_pair(&block) = to_h.each(&block)

  #: (untyped) -> untyped
  def delete_field(name) = @pairs.delete(name)

  def respond_to_missing?(*) = true

  def []=(name, value)
    @pairs[name] = value
  end

  def method_missing(name, *arguments)
    name.end_with?("=") ? @pairs[name.to_s.chop] = arguments[0] : @pairs[name]
  end
end
