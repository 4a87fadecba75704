# What a request sends. One path into it is one value, wherever it is read.
module Coexec
  $__has_plain_params = false

  # `false` is blank, and yet counts as sent.
  #: (untyped) -> untyped
  def self.required(value) = value.presence || (value == false ? false : raise(ActionController::ParameterMissing))

  # It may be a string, a list or a hash.
  class Param
    include Enumerable

    # The values that one key has been given in any of the copies.
    class Versions
      attr_reader :all

      #: (Array[untyped]) -> void
      def initialize(all)
        @all = all
      end
    end

    def [](key)
      value = Coexec.param(self, key)
      return value unless __copied?

      __versions(key).each { |other| value = other if Coexec.maybe }
      value unless __compacted? && value.blank? && Coexec.maybe
    end

    def []=(key, value)
      Coexec.change_param(self) unless Coexec.known?(key)
      if __copied? && Coexec.known?(key)
        Coexec.set_param(self, "%versions of #{key}", Versions.new([*__versions(key), value]))
      else
        Coexec.set_param(self, key, value)
      end
    end

    #: (untyped) -> Array[untyped]
    def __versions(key)
      kept = Coexec.param(self, "%versions of #{key}") if Coexec.known?(key)
      kept.is_a?(Versions) ? kept.all : []
    end

    #: () -> bool
    def __compacted? = Coexec.param(self, "%compacted").is_a?(Module)

    # A copy is the same value here, so each read may be of either.
    #: () -> bool
    def __copied? = Coexec.param(self, "%copied").is_a?(Module)

    #: () -> Param
    def __as_copy = tap { Coexec.set_param(self, "%copied", Coexec) }

    def key?(key) = !self[key].nil? || (!Coexec.param(self, "#{key}.null").nil? && (!__compacted? || Coexec.maybe))
    alias has_key? key?
    def include?(key) = key.is_a?(Symbol) ? key?(key) : Coexec.maybe
    def dig(key, *rest) = rest.empty? ? self[key] : self[key]&.dig(*rest)
    def values_at(*keys) = keys.map { |key| self[key] }
    def delete(key) = key.is_a?(Symbol) || key.match?(/\A\w\w+\z/) ? self[key].tap { self[key] = nil } : Coexec.string

    #: () -> boolish
    def empty? = blank? && Coexec.maybe

    def require(key)
      if key.is_a?(Array)
        key.map { |each| require(each) }
      else
        Coexec.required(self[key])
      end
    end
    alias required require

    def fetch(key, *other)
      return self[key] if key?(key)

      value = block_given? ? yield(key) : other.empty? ? raise(ActionController::ParameterMissing) : other[0]
      value.is_a?(Hash) ? ActionController::Parameters.new(value) : value
    end

    def each(&block) = block ? __elements.each(&block) && self : __elements
    alias each_value each
    def each_pair(&block) = __pairs.each(&block)
    def to_a = __elements
    alias values to_a
    alias keys to_a
    # A blank that `Array` wraps is no list, whatever its key says.
    def __splat = blank? ? [Coexec.param(self, Coexec.string)].compact.select(&:blank?) : __elements
    def __pairs = ActionController::Parameters.new(__elements(true))
    def slice(*keys) = keys.flatten.first.is_a?(Integer) ? Coexec.unknown : permit(*keys, deep: true)
    def extract!(*keys) = slice(*keys).tap { keys.each { |key| self[key] = nil } }
    def merge(other) = __pairs.merge(other)
    def reverse_merge(other) = __pairs.reverse_merge(other)
    alias with_defaults reverse_merge
    def merge!(other) = tap { other.each { |key, value| self[key] = value } }

    #: () ?{ (*untyped) -> untyped } -> untyped
    def to_h(&block) = block ? super : to_unsafe_h

    # From then on, any part of the request may be a plain hash.
    #: () -> Param
    def to_unsafe_h = __as_copy.tap { $__has_plain_params = true }
    alias to_unsafe_hash to_unsafe_h
    alias to_hash to_unsafe_h

    #: () -> untyped
    def permit! = self

    #: (*untyped) -> Param
    def except(*keys) = __as_copy.tap { keys.flatten.each { |key| self[key] = nil if Coexec.known?(key) } }

    %i[dup deep_dup with_indifferent_access symbolize_keys deep_symbolize_keys stringify_keys].each do |name|
      define_method(name) { |*| __as_copy }
    end

    #: () -> Param
    def compact = __as_copy.tap { Coexec.set_param(self, "%compacted", Coexec) }
    alias compact_blank compact

    # A block of two parameters is for a hash. If it wants the key to be in a list, the result has only those.
    { select: true, filter: true, keep_if: true, reject: false, delete_if: false }.each do |name, wanted|
      define_method(name) do |&block|
        keys = block&.arity == 2 && Coexec.strings_that_pass { |key| !!block.call(key, Coexec.unknown) == wanted }
        next super(&block) unless keys

        Coexec.any_times { block.call(Coexec.string, Coexec.unknown) }
        permit(*keys).select { |key, value| !!block.call(key, value) == wanted }
      end
    end

    # An application may have it raise on other keys.
    def permit(*filters, deep: false, **nested)
      Coexec.may_raise
      ActionController::Parameters.permitted(self, filters + [nested], deep)
    end

    def expect(*filters, **nested)
      values = filters.flatten.map { |key| require(key) } + nested.map do |key, inner|
        ActionController::Parameters.inner(require(key) || raise(ActionController::ParameterMissing), inner, true)
      end
      values.size == 1 ? values[0] : values
    end
    alias expect! expect
  end

  # What is permitted under a plural key such as `settings`: a list, unless it is read as one hash.
  class PermittedList < Array
    include Disguised

    attr_writer :source

    #: () -> ActionController::Parameters
    def __as_hash = @as_hash ||= ActionController::Parameters.permitted(*@source)

    %i[[] []= dig fetch delete slice values_at].each do |name|
      define_method(name) do |key, *rest, &block|
        key.is_a?(Symbol) || key.is_a?(String) ? __as_hash.send(name, key, *rest, &block) : super(key, *rest, &block)
      end
    end

    # A form sends several as a hash whose keys are numbers.
    #: () -> ActionController::Parameters
    def __by_number
      value, filters = @source
      rows = value.map { |each| [Coexec.string, ActionController::Parameters.permitted(each, filters)] }
      ActionController::Parameters.new(rows.to_h)
    end

    %i[key? has_key? merge except permit require].each do |name|
      define_method(name) { |*arguments, &block| __as_hash.send(name, *arguments, &block) }
    end

    %i[keys values each_pair each_value to_h to_hash].each do |name|
      define_method(name) { |&block| (Coexec.maybe ? __as_hash : __by_number).send(name, &block) }
    end

    def each(&block) = block&.arity == 2 ? each_pair(&block) : super
  end
end

module ActionController
  class ActionControllerError < StandardError; end
  class ParameterMissing < KeyError; end
  %w[BadRequest RoutingError UnknownFormat InvalidAuthenticityToken].each do |name|
    const_set(name, Class.new(ActionControllerError))
  end

  # What `permit` gives.
  class Parameters < ActiveSupport::HashWithIndifferentAccess
    include Coexec::Disguised

    def self.permitted(source, filters, _deep = false)
      kept = new
      filters.flatten.each do |filter|
        next kept.__append_open(source.__pairs) if Coexec.data?(filter)
        if filter.is_a?(Hash)
          next filter.each { |key, inner| kept[key] = inner(source[key], inner, false, key) unless source[key].nil? }
        end

        kept[filter] = source[filter] if source.key?(filter)
      end
      kept
    end

    # Under a key whose filter has filters of its own there may be one hash or a list of them.
    def self.inner(value, filters, is_strict, key = nil)
      return value if filters == [] || filters == {}

      filters = Array.wrap(filters)
      is_list = filters.first.is_a?(Array) && filters.size == 1 && is_strict
      is_list ||= !is_strict && key.to_s.delete_suffix("_attributes").then { |name| name.pluralize == name }
      return permitted(value, filters) if !is_list || value.is_a?(Hash)

      list = value.map { |each| permitted(each, filters) }
      return list if is_strict || key.to_s.end_with?("_attributes")

      Coexec::PermittedList.allocate.concat(list).tap { |either| either.source = [value, filters] }
    end

    def permit(*filters, **nested) = Parameters.permitted(self, filters + [nested])
    def expect(*filters, **nested) = Coexec::Param.__invoke(self, :expect, *filters, **nested)

    #: () -> boolish
    def permitted? = Coexec.maybe

    #: () -> untyped
    def permit! = self

    #: () ?{ (*untyped) -> untyped } -> untyped
    def to_h(&block) = block ? super : dup.tap { $__has_plain_params = true }
    alias to_unsafe_h to_h
    alias to_unsafe_hash to_h

    #: (untyped) -> untyped
    def require(key)
      key.is_a?(Array) ? key.map { |each| require(each) } : Coexec.required(self[key])
    end

    #: (untyped, *untyped) ?{ (untyped) -> untyped } -> untyped
    def fetch(key, *other)
      return self[key] if key?(key)

      value = block_given? ? yield(key) : other.empty? ? raise(ParameterMissing) : other[0]
      value.is_a?(Hash) ? Parameters.new(value) : value
    end
  end
end
