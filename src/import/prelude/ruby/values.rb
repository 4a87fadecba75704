# Numbers, strings, symbols, ranges and regular expressions. What isn't here gives a value that is unknown.
module Comparable
  def <(other) = (self <=> other) < 0
  def <=(other) = (self <=> other) <= 0
  def >(other) = (self <=> other) > 0
  def >=(other) = (self <=> other) >= 0

  #: (untyped) -> untyped
  def ==(other) = equal?(other) || (self <=> other) == 0

  def between?(low, high) = self >= low && self <= high

  #: (*untyped) -> untyped
  def clamp(*ends) = Coexec.any_of([self, *(ends[0].is_a?(Range) ? [ends[0].begin, ends[0].end] : ends)].compact)
end

class Numeric; end
class Float < Numeric; end
class BigDecimal < Numeric; end

class Integer
  def zero? = self == 0
  def nonzero? = (self unless zero?)
  def positive? = self > 0
  def negative? = self < 0
  def succ = self + 1
  alias next succ
  def pred = self - 1
  def -@ = 0 - self
  def between?(low, high) = self >= low && self <= high
  def times(&block) = block ? (0...self).each(&block) && self : (0...self).to_a
  def upto(last, &block) = block ? (self..last).each(&block) && self : (self..last).to_a
  def downto(last, &block) = (last..self).to_a.reverse.then { |all| block ? all.each(&block) && self : all }
end

class String
  def self.new(text = "", **) = text

  def to_str = self
  def +@ = self
  def -@ = self
  def empty? = __known? ? self == "" : blank? && Coexec.maybe
  def =~(pattern) = __known? ? (Coexec.number if match?(pattern)) : Coexec.unknown
  def match(pattern) = __known? ? __groups(pattern) || nil : (Coexec::Match.new if Coexec.maybe)
  def __splat = [self]

  # Only `%s` is followed.
  #: (untyped) -> String
  def %(given)
    values = !Coexec.data?(given) && given.is_a?(Array) ? given : [given]
    return Coexec.string unless __known? && values.__known? && !gsub("%s", "").include?("%")

    parts = "#{self}.".split("%s")
    return Coexec.string unless parts.size == values.size + 1

    Coexec.join([*parts.take(values.size).zip(values.map(&:to_s)).flatten, parts.last.chop])
  end
end

class Symbol
  def to_proc = ->(object, *arguments) { object.send(self, *arguments) }
  def name = to_s

  # A block given as `&:name` stays a symbol. A real method would make every symbol respond to `call`.
  #: (Symbol, *untyped) ?{ (*untyped) -> untyped } -> untyped
  def method_missing(name, *arguments, &block) = name == :call ? to_proc.call(*arguments) : super

  def =~(pattern) = to_s =~ pattern
  def empty? = to_s.empty?
end

class Regexp
  attr_reader :source

  # Options are not followed, and leave it any pattern.
  #: (untyped, ?untyped, **untyped) -> void
  def initialize(source, options = nil, **)
    @source = options ? Coexec.string : source
  end

  def match?(text) = !text.nil? && text.to_s.match?(self)
  def match(text) = text&.to_s&.match(self)
  def =~(text) = text && text.to_s =~ self
  def ===(text) = (text.is_a?(String) || text.is_a?(Symbol)) && match?(text)
end

class Range
  include Enumerable

  # A longer one is taken to be any numbers.
  LONGEST = 24

  attr_reader :begin, :end

  def initialize(first, last, excludes_end = false)
    @begin = first
    @end = last
    @excludes_end = excludes_end
  end

  def exclude_end? = @excludes_end
  def first(count = nil) = count ? super : @begin
  def last(count = nil) = count ? to_a.last(count) : @end
  def __counts? = Coexec.known?(@begin) && Coexec.known?(@end) && @begin.is_a?(Integer) && @end.is_a?(Integer)
  def size = to_a.size

  #: () -> untyped
  def __any_member = @begin.is_a?(Time) ? Coexec.time : @begin.is_a?(String) ? Coexec.string : Coexec.number

  def step(*, &block) = block ? to_a.__some.each(&block) : to_a.__some

  def each
    return to_a unless block_given?
    return Coexec.any_times { yield __any_member }.then { self } unless __counts? && @end - @begin <= LONGEST

    limit = @excludes_end ? @end : @end + 1
    if limit - @begin <= 3
      # Once its body may have left it, a `while` runs any number of times, which costs more than so few.
      [0, 1, 2].each { |step| yield @begin + step if @begin + step < limit }
    else
      at = @begin - 1
      yield at while (at += 1) < limit
    end
    self
  end

  def cover?(value)
    return Coexec.maybe unless __counts? && value.is_a?(Integer)

    value >= @begin && (@excludes_end ? value < @end : value <= @end)
  end
  alias include? cover?
  alias member? cover?
  alias === cover?
end

class Time
  singleton_class.inert :now, :current, :at, :utc, :local, :new, :mktime, :today, :yesterday, :tomorrow, gives: :time

  %i[parse strptime iso8601].each do |name|
    define_singleton_method(name) { |*| Coexec.may_raise.then { Coexec.time } }
  end

  def self.use_zone(_zone) = yield
  def self.zone = Coexec::Zone
end

class Date < Time
  #: (*untyped) -> Time
  def self.new(*) = Coexec.may_raise.then { Coexec.time }
end

class DateTime < Date; end

module Coexec
  module Zone
    singleton_class.inert :now, :today, :at, :local, :yesterday, :tomorrow, gives: :time
  end

  # What a pattern has found in a string that isn't known.
  class Match
    def [](*) = (Coexec.string if Coexec.maybe)
    def to_s = Coexec.string
    def method_missing(*) = Coexec.unknown
    alias __parts method_missing
  end

  # A value of which nothing is known. It may be a collection.
  class Data
    def to_a = __elements
    def to_h(&block) = block ? to_a.to_h(&block) : __elements(true)
    def __pairs = __elements(true)
    def each(&block) = block ? to_a.each(&block) && self : to_a
    alias each_pair each
    alias each_value each
    def __splat = to_a

    # Kernel's are private, so these are the value's own.
    %i[fail abort exit warn print].__each do |name|
      define_method(name) { |*arguments| Coexec.outside_call(self, name, *arguments) }
    end

    def call(*arguments) = Coexec.can_write?(self) ? Coexec.gap("`call` on a value whose class is not known") : super
  end
end
