# All in terms of `each`. A method that is given no block gives an array, which stands for its enumerator.
module Enumerable
  # For the application's own collections, whose `each` may yield several values at a time.
  module Own
    #: () { (untyped) -> untyped } -> untyped
    def __each_one
      each { |*values| yield values.size > 1 ? Coexec.gap("an `each` that yields several values") : values[0] }
    end
  end

  #: (Module) -> void
  def self.included(base) = (base.include(Own) unless base.__prelude? || base.name.nil?)

  #: () { (untyped) -> untyped } -> untyped
  def __each_one(&block) = each(&block)

  def to_a
    all = []
    __each_one { |item| all << item }
    all
  end

  # The array that `each` walks, so that a block's changes to it show.
  #: () -> Array[untyped]
  def __walked = to_a

  def entries = to_a.dup

  #: () -> untyped
  def lazy = Enumerator::Lazy.new(self, :each)

  def to_set = Set.new(to_a)
  def deconstruct = to_a

  def map
    return Enumerator.new(self, :map) unless block_given?

    all = []
    __each_one { |item| all << yield(item) }
    @is_shuffled ? all.__unordered : all
  end
  alias collect map

  def flat_map
    return Enumerator.new(self, :flat_map) unless block_given?

    all = []
    __each_one do |item|
      part = yield(item)
      part.respond_to?(:to_ary) ? all.concat(part) : all << part
    end
    all
  end
  alias collect_concat flat_map

  def select
    return Enumerator.new(self, :select) unless block_given?

    all = []
    __each_one { |item| all << item if yield(item) }
    @is_shuffled ? all.__unordered : all
  end
  alias filter select
  alias find_all select

  def reject
    return Enumerator.new(self, :reject) unless block_given?

    all = []
    __each_one { |item| all << item unless yield(item) }
    @is_shuffled ? all.__unordered : all
  end

  def filter_map
    return Enumerator.new(self, :filter_map) unless block_given?

    all = []
    __each_one do |item|
      result = yield(item)
      all << result if result
    end
    all
  end

  def partition
    return Enumerator.new(self, :partition) unless block_given?

    sides = [[], []]
    passed, failed = sides
    __each_one { |item| yield(item) ? passed << item : failed << item }
    sides
  end

  #: (?Proc) ?{ (untyped) -> boolish } -> untyped
  def detect(if_none = nil)
    return Enumerator.new(self, :detect) unless block_given?

    __some.each { |item| return item if yield(item) } if @is_shuffled
    __each_one { |item| return item if yield(item) }
    if_none&.call
  end
  alias find detect

  def any?(*pattern)
    __each_one { |item| return true if block_given? ? yield(item) : pattern.empty? ? item : pattern[0] === item }
    false
  end

  def all?(*pattern)
    __each_one { |item| return false unless block_given? ? yield(item) : pattern.empty? ? item : pattern[0] === item }
    true
  end

  def none?(*pattern, &block) = !any?(*pattern, &block)

  #: (*untyped) ?{ (*untyped) -> untyped } -> boolish
  def one?(*pattern, &block) = count(&block || ->(item) { pattern.empty? ? item : pattern[0] === item }) == 1

  def include?(wanted) = any? { |item| item == wanted }
  alias member? include?
  def grep(pattern, &block) = select { |item| pattern === item }.then { |all| block ? all.map(&block) : all }

  #: (untyped) ?{ (*untyped) -> untyped } -> untyped
  def grep_v(pattern, &block) = reject { |item| pattern === item }.then { |all| block ? all.map(&block) : all }

  def count(*wanted, &block)
    return select(&block).to_a.size if block

    wanted.empty? ? to_a.size : to_a.select { |item| item == wanted[0] }.size
  end

  def each_with_index
    return Enumerator.new(self, :each).with_index unless block_given?

    all = __walked
    is_known = all.__known?
    index = -1
    all.each { |item| yield item, is_known ? index += 1 : Coexec.number }
    self
  end

  def each_with_object(memo)
    return map { |item| [item, memo] } unless block_given?

    __each_one { |item| yield item, memo }
    memo
  end

  def reverse_each(&block) = __walked.then { |all| Coexec.unchanging(all) { all.reverse.each(&block) } }

  #: () ?{ (untyped) -> untyped } -> untyped
  def each_entry(&block) = __walked.each(&block)

  #: (?Integer) ?{ (untyped) -> untyped } -> untyped
  def cycle(count = nil, &block)
    return to_enum(:cycle, count) unless block

    all = __walked
    (count ? count.times { all.each(&block) } : loop { all.each(&block) }).then { nil } unless all.empty?
  end

  def inject(*given, &block)
    operator = block ? nil : given.last
    given = given.__slice(0, given.size - 1) unless block
    has_start = !given.empty?
    total = given.first
    __each_one do |item|
      total = has_start ? (block ? block.call(total, item) : total.send(operator, item)) : item
      has_start = true
    end
    total
  end
  alias reduce inject

  def sum(start = 0, &block)
    all = block ? map(&block) : to_a
    return all.inject(start, :+) if start.is_a?(Array) || (start.is_a?(Numeric) && all.__known?)

    all.all? { |item| Coexec.data?(item) || Coexec.known?(item) } ? Coexec.number : all.inject(:+) || start
  end

  def first(count = nil) = count ? to_a.__slice(0, count) : to_a.__at(0)
  def take(count) = to_a.__slice(0, count)
  def drop(count) = to_a.__slice(count, nil)

  #: () ?{ (*untyped) -> untyped } -> untyped
  def take_while = [].tap { |all| __each_one { |item| yield(item) ? all << item : break } }

  #: () ?{ (*untyped) -> untyped } -> untyped
  def drop_while = to_a.then { |all| all.all? { |item| yield item } ? [] : all.__some }

  #: (*untyped) ?{ (*untyped) -> untyped } -> untyped
  def find_index(*wanted, &block) = (Coexec.number if block ? any?(&block) : include?(wanted[0]))

  def uniq(&block) = block ? __after(block).__some : to_a.__distinct
  def tally = to_a.__distinct.to_h { |item| [item, Coexec.positive] }

  # An order that isn't known.
  def sort(&block)
    items = block ? __compared(block) : to_a
    items.then { |all| (all.__sorted unless block) || all.__shuffled }
  end

  #: () ?{ (*untyped) -> untyped } -> untyped
  def sort_by(&block) = block ? __after(block).__shuffled : Enumerator.new(self, :sort_by)

  def min(count = nil, &block) = count ? sort(&block).__some : __extreme(block, &:first)
  def max(count = nil, &block) = count ? sort(&block).__some.__unordered : __extreme(block, &:last)

  #: (Proc?) { (Array[untyped]) -> untyped } -> untyped
  def __extreme(comparison)
    all = comparison ? __compared(comparison) : to_a
    sorted = all.__sorted unless comparison
    sorted ? yield(sorted) : Coexec.any_of(all)
  end

  def min_by(count = nil, &block) = count ? __after(block).__some.__unordered : Coexec.any_of(__after(block))
  alias max_by min_by
  def minmax(&block) = [min(&block), max(&block)]

  #: () ?{ (*untyped) -> untyped } -> untyped
  def minmax_by(&block) = [min_by(&block), max_by(&block)]

  def group_by
    return Enumerator.new(self, :group_by) unless block_given?

    all = __walked
    groups = {}
    return Coexec::Groups.new(all, all.map { |item| yield item }) unless all.__known?

    all.each { |item| (groups[yield(item)] ||= []) << item }
    groups
  end

  def to_h
    pairs = {}
    __each_one do |item|
      key, value = block_given? ? yield(item) : item
      pairs[key] = value
    end
    pairs
  end

  def zip(*others, &block)
    rows = []
    each_with_index { |item, index| rows << [item, *others.map { |other| other.to_a[index] }] }
    block ? rows.each(&block) && nil : rows
  end

  # Each element is in just one slice, and what is done for a slice is mostly done for each of its elements.
  def each_slice(size, &block)
    all = __walked
    slices = []
    if all.__known? && Coexec.known?(size)
      0.upto((all.size - 1) / size) { |index| slices << all.__slice(index * size, size) }
    elsif !all.empty?
      slices << all.__some if !block && Coexec.maybe
      slices << all
      Coexec.any_times { slices << all.__some }
    end
    block ? Coexec.unchanging(all) { slices.each(&block) } && self : slices
  end

  def each_cons(size, &block)
    all = __walked
    runs = []
    unless all.empty?
      Coexec.any_times { runs << (Coexec.known?(size) ? size.times.map { Coexec.any_of(all) } : all.__some) }
    end
    block ? Coexec.unchanging(all) { runs.each(&block) } && self : runs
  end

  #: () ?{ (*untyped) -> untyped } -> untyped
  def chunk_while(&block) = __compared(block).each_slice(Coexec.positive)
  alias slice_when chunk_while

  #: (?untyped) ?{ (untyped) -> boolish } -> untyped
  def slice_before(_pattern = nil, &block) = __after(block).each_slice(Coexec.positive)
  alias slice_after slice_before

  # A key may come again in a later run.
  #: () { (untyped) -> untyped } -> Array[untyped]
  def chunk(&block)
    all = to_a
    runs = Coexec::Groups.new(all, all.map(&block)).to_a
    runs + runs.__some
  end

  # The elements, once a block has been run on pairs of them.
  #: (Proc) -> Array[untyped]
  def __compared(block) = to_a.then { |all| all.__after(->(item) { block.call(item, Coexec.any_of(all)) }) }

  # The elements, once a block has been run on them for a result that isn't followed.
  def __after(block)
    all = __walked
    all.each { |item| block.call(item) } if block
    all
  end
end

class Enumerator
  include Enumerable

  def initialize(source = nil, name = nil, &block)
    @source = source
    @name = name
    @block = block
  end

  def each(&block)
    return self unless block

    @block ? @block.call(Yielder.new(block)) : @source.send(@name, &block)
  end

  # It goes no further than it must, for it may have no end.
  #: (?Integer) -> untyped
  def first(count = nil)
    return detect { true } unless count

    all = []
    each { |item| break if (all << item).size >= count }
    all
  end
  alias take first

  def with_index(_offset = 0)
    return to_a.map { |item| [item, Coexec.number] } unless block_given?

    each { |item| yield item, Coexec.number }
  end
  alias each_with_index with_index

  def with_object(memo, &block) = each_with_object(memo, &block)

  #: () -> untyped
  def next = Coexec.may_raise.then { detect { Coexec.maybe } }
  alias peek next
  def size = to_a.size

  class Yielder
    #: (Proc) -> void
    def initialize(block)
      @block = block
    end

    #: (*untyped) -> untyped
    def yield(*values) = @block.call(values.size > 1 ? values : values[0])

    #: (untyped) -> Yielder
    def <<(value) = tap { @block.call(value) }

    #: () -> Proc
    def to_proc = @block
  end

  # Its blocks run only for the elements that are asked for.
  class Lazy < Enumerator
    %i[map collect flat_map select filter reject filter_map].__each do |name|
      define_method(name) do |&block|
        Lazy.new { |yielder| each { |item| [item].send(name, &block).each { |made| yielder << made } } }
      end
    end

    alias force to_a
    alias eager to_a
  end
end
