class Array
  include Enumerable

  def self.[](*items) = items

  def initialize(size = 0, value = nil)
    __replace(size.is_a?(Array) ? size : size.times.map { |index| block_given? ? yield(index) : value })
    size.instance_variable_get(:@is_shuffled) ? __unordered : self
  end

  def __enumerator = Enumerator.new(self, :each)
  def to_a = self
  alias to_ary to_a
  alias __splat to_a
  alias size __size
  alias length __size

  # A short one is truly put in any order, which `each` and multiple assignment then follow.
  #: () -> Array[untyped]
  def __shuffled
    return dup.__unordered if Coexec.booting? || !__known? || size > 3
    return dup if size < 2

    first, second = __either_way(__at(0), __at(1))
    return [first, second] if size == 2

    second, third = __either_way(second, __at(2))
    [*__either_way(first, second), third]
  end

  #: (untyped, untyped) -> [untyped, untyped]
  def __either_way(one, other) = Coexec.maybe.then { |swaps| [swaps ? other : one, swaps ? one : other] }

  #: () -> Array[untyped]
  def __unordered = tap { @is_shuffled = true }

  # What a loop puts in it stays as that iteration left it.
  #: () -> Array[untyped]
  def __aside = tap { @__aside = true }

  alias __reverse reverse

  #: () -> untyped
  def reverse = @is_shuffled ? dup : __reverse

  #: (untyped) -> untyped
  def take(count) = @is_shuffled ? __some.__unordered : __slice(0, count)

  #: (untyped) -> untyped
  def drop(count) = @is_shuffled ? __some.__unordered : __slice(count, nil)

  def first(count = nil) = count ? self[0, count] : self[0]
  def last(count = nil) = count ? reverse.first(count).reverse : self[-1]
  def second = self[1]

  { third: 2, fourth: 3, fifth: 4, second_to_last: -2, third_to_last: -3 }.__each do |name, index|
    define_method(name) { self[index] }
  end

  def sample(count = nil) = count ? __some : Coexec.any_of(self)
  def shuffle(**) = __shuffled
  def rotate(*) = __shuffled

  #: (Integer, *untyped) ?{ (Integer) -> untyped } -> untyped
  def fetch(index, *other)
    found = self[index]
    return found if !found.nil? || (index >= 0 - size && index < size)

    block_given? ? yield(index) : other.fetch_first
  end

  def fetch_first = empty? ? raise(IndexError) : first
  def dig(index, *rest) = rest.empty? ? self[index] : self[index]&.dig(*rest)
  def values_at(*indexes) = indexes.map { |index| self[index] }
  def each_index = block_given? ? each_with_index { |_, index| yield index } : size.times

  # Whether a slice that starts there is nil.
  #: (Integer) -> boolish
  def __beyond?(start) = start != 0 && (start > 0 ? start : 0 - start) > size

  # `[]`, but for one known position.
  def __part(index, length = nil)
    return __at(index) if !length && !@is_shuffled && index.is_a?(Integer)
    return if length && __beyond?(index)
    return @is_shuffled ? __some : __slice(index, length) if length
    unless index.is_a?(Range) || (@is_shuffled && [0, -1].include?(index))
      return __at(@is_shuffled ? Coexec.number : index)
    end
    return Coexec.any_of(self) unless index.is_a?(Range)

    return if __beyond?(index.begin || 0)
    return __some if @is_shuffled

    last = index.end.nil? || (index.end == -1 && !index.exclude_end?) ? nil : index.end
    last += size if last && last < 0
    __slice(index.begin || 0, last && (last - (index.begin || 0) + (index.exclude_end? ? 0 : 1)))
  end

  def []=(index, *rest)
    value = rest.last
    if __known? && Coexec.known?(index) && rest.size == 1 && index >= 0 && index <= size
      __replace(__slice(0, index) + [value] + __slice(index + 1, nil))
    else
      is_range = rest.size == 2 || index.is_a?(Range)
      __replace(__some.concat(is_range ? Array.wrap(value) : [value]))
      @is_shuffled = true
    end
  end

  def include?(wanted)
    found = __has_constant?(wanted)
    return found unless found.nil?

    left = Coexec.without([wanted], self) unless __known?
    return left.empty? if left

    __tangled? ? !empty? && Coexec.maybe : any? { |item| item == wanted }
  end

  def index(*wanted, &block)
    return find_index(&block) unless __known?

    each_with_index { |item, position| return position if block ? block.call(item) : item == wanted[0] }
    nil
  end

  def rindex(*, &block) = find_index(&block)

  # Some methods give an array for their enumerator.
  #: (?Integer) ?{ (untyped, Integer) -> untyped } -> untyped
  def with_index(offset = 0, &block) = __enumerator.with_index(offset, &block)

  def __any_matches?(value) = any? { |pattern| pattern === value }

  def concat(*others)
    others.each { |other| __concat(other.is_a?(Array) ? other : other.to_a) }
    self
  end

  def push(*items) = __concat(items)
  alias append push
  def unshift(*items) = __replace(items + self)
  alias prepend unshift
  def replace(other) = __replace(other.to_a)
  def clear = __replace([])
  def +(other) = [].concat(self, other)
  def |(other) = (self + other).uniq
  def union(*others) = others.inject(self, :|)

  def -(other)
    all = other.to_a
    Coexec.without(self, all) || (__tangled? && !all.empty? ? __some : reject { |item| all.include?(item) })
  end

  def difference(*others) = others.inject(self, :-)
  def &(other) = other.to_a.then { |all| select { |item| all.include?(item) }.uniq }
  alias intersection &
  def intersect?(other) = !(self & other).empty?
  def *(other) = other.is_a?(String) ? join(other) : other.times.flat_map { self }
  def compact = reject { |item| nil.equal?(item) }
  def transpose = empty? ? [] : Coexec.any_of(self).map { flatten.__some }
  def assoc(key) = detect { |pair| pair[0] == key }

  #: (*Array[untyped]) ?{ (Array[untyped]) -> void } -> Array[untyped]
  def product(*others, &block)
    rows = map { |item| [item] }
    others.each { |other| rows = rows.flat_map { |row| other.map { |item| [*row, item] } } }
    block ? rows.each(&block) && self : rows
  end

  %i[combination permutation repeated_combination repeated_permutation].__each do |name|
    define_method(name) { |count = size, &block| each_cons(count, &block) }
  end

  #: () { (untyped) -> untyped } -> untyped
  def bsearch(&block) = Coexec.any_of(__some.__after(block).__some)

  #: (*untyped) ?{ (Integer) -> untyped } -> Array[untyped]
  def fill(*given)
    is_whole = given.size == (block_given? ? 0 : 1)
    filled = each_with_index.map { |_, index| block_given? ? yield(index) : given[0] }
    is_whole ? __replace(filled) : __replace(__some + filled.__some).__unordered
  end

  def insert(index, *items)
    return __replace(__slice(0, index) + items + __slice(index, nil)) if __known? && Coexec.known?(index) && index >= 0

    @is_shuffled = true
    __concat(items)
  end

  def flatten(depth = -1)
    return dup if depth == 0

    all = []
    each do |item|
      next all.concat(item.to_a) if Coexec.opaque?(item) && Coexec.maybe
      next all << item if Coexec.data?(item) || !item.respond_to?(:to_ary)

      all.concat(item.to_ary.flatten(depth - 1))
    end
    all
  end

  def join(separator = "")
    parts = []
    return each(&:to_s) && (empty? ? "" : Coexec.string) unless __known?

    flatten.each_with_index { |item, index| parts.push(index == 0 ? "" : separator.to_s, item.to_s) }
    Coexec.join(parts)
  end

  def shift(count = nil)
    taken = first(count)
    __replace(@is_shuffled ? __some : __slice(count || 1, nil))
    taken
  end

  def pop(count = nil)
    taken = last(count)
    __replace(@is_shuffled ? __some : reverse.__slice(count || 1, nil).reverse)
    taken
  end

  def delete(wanted)
    found = include?(wanted)
    __replace(reject { |item| item == wanted })
    found ? wanted : (yield wanted if block_given?)
  end

  def delete_at(index)
    taken = self[index]
    __replace(__known? && Coexec.known?(index) && index >= 0 ? __slice(0, index) + __slice(index + 1, nil) : __some)
    taken
  end

  def slice!(*where) = self[*where].tap { __replace(__some) }

  #: () ?{ (untyped) -> untyped } -> untyped
  def map!
    return Enumerator.new(self, :map!) unless block_given?
    return each_index { |index| self[index] = yield(__at(index)) } if __known? && !@is_shuffled

    made = []
    __changing(-> { __replace(made + __some).__unordered }) { each { |item| made << yield(item) } && made }
  end
  alias collect! map!

  # Takes the elements that a block gives. If that ends early, some of the work is done.
  #: (?Proc) { () -> Array[untyped] } -> Array[untyped]
  def __changing(interrupted = -> { __replace(__some) })
    __replace(yield)
  ensure
    interrupted.call if Coexec.leaving
  end

  { keep_if: :select, delete_if: :reject, sort!: :sort, sort_by!: :sort_by, reverse!: :reverse,
    shuffle!: :shuffle, rotate!: :rotate }.__each do |name, plain|
    define_method(name) do |*arguments, &block|
      next Enumerator.new(self, name) if !block && %i[select reject sort_by].include?(plain)

      __changing do
        send(plain, *arguments, &block).tap { |all| __unordered if all.instance_variable_get(:@is_shuffled) }
      end
    end
  end

  # These give nil if they change nothing.
  { select!: :select, filter!: :select, reject!: :reject,
    compact!: :compact, uniq!: :uniq, flatten!: :flatten }.__each do |name, plain|
    define_method(name) do |*arguments, &block|
      __changing { send(plain, *arguments, &block) }
      self if Coexec.booting? || Coexec.maybe
    end
  end

  inert :to_s, gives: :literal
  inert :pack, :to_sentence, :to_csv, gives: :string
end
