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
  def subset?(other) = all? { |item| other.include?(item) }
  def superset?(other) = other.all? { |item| include?(item) }
  def intersect?(other) = @items.intersect?(other.to_a)
  def ==(other) = other.is_a?(Set) && subset?(other) && superset?(other)

  def <<(item)
    @items << item unless include?(item)
    self
  end
  alias add <<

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
      made.class_eval(&block) if block
      made
    end

    def initialize(*values, **named)
      members.each_with_index do |name, index|
        instance_variable_set("@#{name}", values.empty? ? named[name] : values[index])
      end
    end

    def members = self.class.members
    def to_a = members.map { |name| send(name) }
    alias deconstruct to_a
    alias values to_a
    def to_h = members.to_h { |name| [name, send(name)] }
    def deconstruct_keys(_keys) = to_h
    def [](name) = name.is_a?(Integer) ? to_a[name] : to_h[name.to_sym]
    def ==(other) = other.is_a?(self.class) && to_a == other.to_a
    def with(**changes) = self.class.new(**to_h.merge(changes))

    def []=(name, value)
      send("#{name}=", value)
    end
  end
end

class Struct
  include Coexec::Members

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
    @pairs = ActiveSupport::HashWithIndifferentAccess.new(pairs || {})
  end

  def [](name) = @pairs[name]
  def dig(*path) = @pairs.dig(*path)
  def to_h = @pairs.symbolize_keys
  def respond_to_missing?(*) = true

  def []=(name, value)
    @pairs[name] = value
  end

  def method_missing(name, *arguments)
    name.end_with?("=") ? @pairs[name.to_s.chop] = arguments[0] : @pairs[name]
  end
end
