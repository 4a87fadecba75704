# ActiveSupport's additions to Ruby's own classes.
class Object
  def blank? = respond_to?(:empty?) ? !!empty? : !self
  def present? = !blank?
  def presence = (self if present?)
  def presence_in(list) = (self if in?(list))
  def in?(list) = list.include?(self)
  def deep_dup = dup
  # Itself, with each hash that it is or lists replaced by what the block gives.
  #: () -> untyped
  def __each_hash = self

  # Itself, with what is in no hash or list replaced likewise.
  #: () { (untyped) -> untyped } -> untyped
  def __each_leaf = yield(self)

  def to_param = to_s
  def acts_like?(_kind) = Coexec.maybe
  def silence_warnings = yield
  def html_safe? = Coexec.maybe
  inert :as_json

  #: () -> Hash[String, untyped]
  def instance_values = instance_variables.to_h { |name| [name.to_s.delete_prefix("@"), instance_variable_get(name)] }

  inert :to_query, gives: :string

  def try(name = nil, *arguments, **options, &block)
    return try!(&block) if name.nil?
    return if Coexec.data?(self) && is_a?(Numeric) && !respond_to?(name) && Coexec.maybe

    send(name, *arguments, **options, &block) if Coexec.data?(self) || respond_to?(name)
  end

  def try!(name = nil, *arguments, **options, &block)
    return send(name, *arguments, **options, &block) if name

    block.arity == 0 ? instance_eval(&block) : yield(self)
  end

  def with_options(options, &block)
    merger = ActiveSupport::OptionMerger.new(self, options)
    block.arity == 0 ? merger.instance_eval(&block) : block.call(merger)
  end

  def with(**values)
    earlier = values.to_h { |name, _| [name, send(name)] }
    values.each { |name, value| send("#{name}=", value) }
    yield self
  ensure
    earlier.each { |name, value| send("#{name}=", value) }
  end

  def suppress(*classes)
    yield
  rescue *classes
    nil
  end
end

class Coexec::Boolean
  def blank? = !self
end

class NilClass
  def blank? = true
  def try(*) = nil
  alias try! try
  def to_param = nil
end

module ActiveSupport
  class OptionMerger
    def initialize(target, options)
      @target = target
      @options = options
    end

    def with_options(options, &block) = @target.with_options(@options.merge(options), &block)

    def method_missing(name, *arguments, **options, &block)
      @target.send(name, *arguments, **@options.merge(options), &block)
    end
  end

  module Inflector
    def self.inflections(*) = yield(self)
    def self.irregular(one, many) = Coexec.inflect(one, many)
    def self.acronym(word) = Coexec.acronym(word)
    def self.uncountable(*words) = words.flatten.each { |word| Coexec.inflect(word, word) }

    def self.method_missing(name, word = nil, *)
      %i[plural singular human].include?(name) ? nil : word.to_s.send(name)
    end
  end
end

class String
  def classify = split(".").last.singularize.camelize
  def tableize = underscore.pluralize

  #: (*(String | Regexp)) -> String
  def remove(*patterns) = patterns.inject(self) { |rest, pattern| rest.gsub(pattern, "") }

  def dasherize = tr("_", "-")
  def foreign_key = "#{demodulize.underscore}_id"
  def constantize = safe_constantize || raise(NameError)

  def safe_constantize
    Coexec.cases(Coexec.spelled_out(self)) do |name|
      name.__known? ? Object.__constant(name) || Coexec.outside : Coexec.any_class(Object, name)
    end
  end

  def starts_with?(prefix) = start_with?(prefix)
  def ends_with?(suffix) = end_with?(suffix)
  def exclude?(part) = !include?(part)
  def inquiry = self
  def to_param = self
  alias camelcase camelize
end

module Enumerable
  def index_by = to_h { |item| [yield(item), item] }
  def index_with(value = nil) = to_h { |item| [item, block_given? ? yield(item) : value] }
  def many?(&block) = count(&block) > 1
  def exclude?(item) = !include?(item)
  def excluding(*items) = to_a - items.flatten(1)
  alias without excluding
  def including(*items) = to_a + items.flatten(1)
  def pluck(*keys) = map { |item| keys.size == 1 ? item[keys[0]] : keys.map { |key| item[key] } }
  def pick(*keys) = pluck(*keys).first
  def compact_blank = reject(&:blank?)
  def sole = count == 1 ? first : raise(RuntimeError)
  def minimum(key) = map(&key).min
  def maximum(key) = map(&key).max
  def in_order_of(*) = to_a.__some.__shuffled
end

class Array
  def self.wrap(value)
    if value.nil?
      []
    elsif value.is_a?(Hash) || !(Coexec.opaque?(value) || value.respond_to?(:to_ary))
      [value]
    else
      value.to_a
    end
  end

  #: () ?{ (*untyped) -> untyped } -> untyped
  def __each_hash(&block) = map { |each| each.__each_hash(&block) }

  #: () { (untyped) -> untyped } -> untyped
  def __each_leaf(&block) = map { |each| each.__each_leaf(&block) }

  def extract_options! = last.is_a?(Hash) ? pop : {}
  def deep_dup = map(&:deep_dup)
  def from(position) = drop(position)

  #: (untyped) -> untyped
  def to(position) = self[0..position]

  def compact_blank! = __replace(compact_blank)

  #: (untyped, ?untyped) ?{ (*untyped) -> untyped } -> untyped
  def in_groups_of(size, fill = nil, &block)
    groups = block ? [].tap { |all| each_slice(size) { |group| all << group } } : each_slice(size)
    groups = groups.map { |group| group + [fill].__some } unless fill == false
    block ? groups.each(&block) : groups
  end

  #: (untyped, ?untyped) ?{ (*untyped) -> untyped } -> untyped
  def in_groups(_count, fill = nil, &block) = in_groups_of(Coexec.positive, fill, &block)

  def extract!(&block) = partition(&block).then { |taken, left| __replace(left) && taken }
end

class Hash
  def stringify_keys = transform_keys(&:to_s)
  def symbolize_keys = {}.update(self).transform_keys(&:to_sym)
  alias to_options symbolize_keys
  def deep_stringify_keys = deep_transform_keys(&:to_s)
  def deep_symbolize_keys = deep_transform_keys(&:to_sym)
  def with_indifferent_access = ActiveSupport::HashWithIndifferentAccess.new(self)
  def reverse_merge(other) = __blank.update(other, self)
  alias with_defaults reverse_merge

  #: (Hash[untyped, untyped]) ?{ (untyped, untyped, untyped) -> untyped } -> Hash[untyped, untyped]
  def deep_merge(other, &block)
    merge(other) do |key, own, theirs|
      next own.deep_merge(theirs, &block) if own.is_a?(Hash) && theirs.is_a?(Hash)

      block ? block.call(key, own, theirs) : theirs
    end
  end

  def deep_dup = transform_values(&:deep_dup)
  def compact_blank = reject { |_, value| value.blank? }
  def extract!(*keys) = slice(*keys).tap { except!(*keys) }
  def slice!(*keys) = except(*keys).tap { __replace(slice(*keys)) }
  def assert_valid_keys(*) = self
  alias without except

  def deep_transform_keys(&block)
    {}.update(self).transform_keys(&block).transform_values do |value|
      value.__each_hash { |inner| inner.deep_transform_keys(&block) }
    end
  end

  #: () { (untyped) -> untyped } -> Hash[untyped, untyped]
  def deep_transform_values(&block) = transform_values { |value| value.__each_leaf(&block) }
  alias __each_leaf deep_transform_values

  #: () { (Hash[untyped, untyped]) -> untyped } -> untyped
  def __each_hash = yield(self)

  %i[stringify_keys symbolize_keys deep_symbolize_keys deep_stringify_keys reverse_merge with_defaults deep_merge
     compact_blank except deep_transform_keys deep_transform_values to_options].each do |name|
    define_method("#{name}!") { |*arguments, &block| __replace(send(name, *arguments, &block)) }
  end
  alias reverse_update reverse_merge!
end

module ActiveSupport
  class HashWithIndifferentAccess < Hash
    def initialize(pairs = nil, &block)
      @default_proc = block
      update(pairs) if pairs
    end

    def __key(key) = key.is_a?(Symbol) ? key.to_s : key

    # Hashes inside it are indifferent too.
    #: (untyped, untyped) -> void
    def []=(key, value)
      __store(__key(key), __nested(value))
    end
    alias store []=

    #: (untyped) -> untyped
    def __nested(value) = !Coexec.data?(value) && value.instance_of?(Hash) ? self.class.new(value) : value
  end

  class OrderedOptions < HashWithIndifferentAccess
    #: (untyped) -> untyped
    def __nested(value) = value

    def method_missing(name, *arguments)
      name.end_with?("=") ? self[name.to_s.chop] = arguments[0] : self[name.to_s.delete_suffix("!")]
    end
  end

  class OrderedHash < Hash; end
end

HashWithIndifferentAccess = ActiveSupport::HashWithIndifferentAccess

# Data of which less is known may be a class's name too.
[Coexec::Data, Coexec::Param].each do |kind|
  %i[constantize safe_constantize].each { |name| kind.define_method(name) { to_s.send(name) } }
end
