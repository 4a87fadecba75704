class Hash
  include Enumerable

  def self.[](*given) = given.size == 1 ? new.update(given[0].to_h) : given.each_slice(2).to_h

  def initialize(default = nil, &block)
    @default = default
    @default_proc = block
  end

  attr_accessor :default, :default_proc

  alias size __size
  alias length __size

  def __key(key) = key
  def __blank = self.class.allocate
  def [](key) = __fetch(__key(key)) { @default_proc ? @default_proc.call(self, key) : @default }

  def []=(key, value)
    __store(__key(key), value)
  end
  alias store []=

  def fetch(key, *other) = __fetch(__key(key)) { block_given? ? yield(key) : other.empty? ? raise(KeyError) : other[0] }

  def key?(key)
    __fetch(__key(key)) { return false }
    true
  end
  alias has_key? key?
  alias include? key?
  alias member? key?

  def delete(key)
    value = __fetch(__key(key)) { yield key if block_given? }
    __remove(__key(key))
    value
  end

  def each = block_given? ? __each { |key, value| yield [key, value] } : Enumerator.new(self, :each)
  alias each_pair each

  #: () ?{ (*untyped) -> untyped } -> untyped
  def each_key = block_given? ? __each { |key, _| yield key } : keys

  def each_value = block_given? ? __each { |_, value| yield value } : values
  def keys = [].tap { |all| __each { |key, _| all << key } }
  def values = [].tap { |all| __each { |_, value| all << value } }
  def value?(wanted) = values.include?(wanted)
  alias has_value? value?
  def key(wanted) = detect { |_, value| value == wanted }&.first
  def values_at(*keys) = keys.map { |key| self[key] }
  def fetch_values(*keys) = keys.map { |key| fetch(key) }
  def dig(key, *rest) = rest.empty? ? self[key] : self[key]&.dig(*rest)
  def to_h(&block) = block ? super : self
  def to_hash = self
  def deconstruct_keys(_keys) = self
  def to_proc = ->(key) { self[key] }
  def clear = __replace({})

  #: (untyped) -> untyped
  def replace(other) = __replace(__blank.update(other))

  def compare_by_identity = self
  def invert = to_h { |key, value| [value, key] }
  def __splat = to_a

  def update(*others)
    others.each do |other|
      other = other.__pairs
      __append_open(other)
      other.__certain_keys.__each do |key, value|
        self[key] = block_given? && key?(key) ? yield(key, self[key], value) : value
      end
    end
    self
  end
  alias merge! update

  def merge(*others, &block) = dup.update(*others, &block)
  def select = __blank.tap { |kept| __each { |key, value| kept.__store(key, value) if yield(key, value) } }
  alias filter select
  def reject = select { |key, value| !yield(key, value) }
  def compact = reject { |_, value| value.nil? }
  def slice(*keys) = __blank.tap { |kept| keys.each { |key| kept[key] = self[key] if key?(key) } }
  def except(*keys) = dup.tap { |kept| keys.each { |key| kept.__remove(kept.__key(key)) } }
  def transform_values = __blank.tap { |made| __each { |key, value| made.__store(key, yield(value)) } }

  def transform_keys(names = {})
    made = __blank
    __each { |key, value| made[names.fetch(key) { block_given? ? yield(key) : key }] = value }
    made
  end

  def shift = first.tap { |pair| delete(pair[0]) if pair }

  # These give nil if they change nothing.
  { select!: :select, filter!: :select, reject!: :reject, compact!: :compact }.__each do |name, plain|
    define_method(name) { |&block| __replace(send(plain, &block)).then { self if Coexec.booting? || Coexec.maybe } }
  end

  { keep_if: :select, delete_if: :reject,
    transform_values!: :transform_values, transform_keys!: :transform_keys }.__each do |name, plain|
    define_method(name) { |*arguments, &block| __replace(send(plain, *arguments, &block)) }
  end

  inert :to_s, gives: :literal
  inert :to_query, :to_param, gives: :string
end

module Coexec
  # What `group_by` makes of elements that aren't known one by one. Any of them may be in any group.
  class Groups < Hash
    def initialize(items, keys)
      keys.each { |key| __store(key, [Coexec.any_of(items)] + items.__some) if Coexec.maybe }
    end

    def __blank = {}
  end
end
