# What a request sends. One path into it is one value, wherever it is read.
module Coexec
  # It may be a string, a list or a hash.
  class Param
    include Enumerable

    def [](key) = Coexec.param(self, key)

    def []=(key, value)
      Coexec.set_param(self, key, value)
    end

    def key?(key) = !self[key].nil? || !Coexec.param(self, "#{key}.null").nil?
    alias has_key? key?
    def include?(key) = key.is_a?(Symbol) ? key?(key) : Coexec.maybe
    def dig(key, *rest) = rest.empty? ? self[key] : self[key]&.dig(*rest)
    def values_at(*keys) = keys.map { |key| self[key] }
    def delete(key) = key.is_a?(Symbol) || key.match?(/\A\w\w+\z/) ? self[key].tap { self[key] = nil } : Coexec.string
    def empty? = blank?

    def require(key)
      if key.is_a?(Array)
        key.map { |each| require(each) }
      else
        self[key].presence || raise(ActionController::ParameterMissing)
      end
    end
    alias required require

    def fetch(key, *other)
      return self[key] unless self[key].nil?

      value = block_given? ? yield(key) : other.empty? ? raise(ActionController::ParameterMissing) : other[0]
      value.is_a?(Hash) ? ActionController::Parameters.new(value) : value
    end

    def each(&block) = block ? __elements.each(&block) && self : __elements
    alias each_value each
    def each_pair(&block) = __pairs.each(&block)
    def to_a = __elements
    alias values to_a
    alias keys to_a
    def __splat = blank? ? [self].__some : __elements
    def __pairs = ActionController::Parameters.new(__elements(true))
    def slice(*keys) = keys.flatten.first.is_a?(Integer) ? Coexec.string : permit(*keys, deep: true)
    def extract!(*keys) = slice(*keys).tap { keys.each { |key| self[key] = nil } }
    def merge(other) = __pairs.merge(other)
    def reverse_merge(other) = __pairs.reverse_merge(other)
    alias with_defaults reverse_merge
    def merge!(other) = tap { other.each { |key, value| self[key] = value } }
    def to_h(&block) = block ? super : self

    # Leaving keys out only narrows what it may hold.
    %i[permit! to_unsafe_h to_unsafe_hash to_hash dup deep_dup with_indifferent_access symbolize_keys
       deep_symbolize_keys stringify_keys except compact compact_blank].each do |name|
      define_method(name) { |*| self }
    end

    def permit(*filters, deep: false, **nested) = ActionController::Parameters.permitted(self, filters + [nested], deep)

    def expect(*filters, **nested)
      values = filters.flatten.map { |key| require(key) } +
               nested.map { |key, inner| ActionController::Parameters.inner(require(key), inner, true) }
      values.size == 1 ? values[0] : values
    end
    alias expect! expect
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
      is_list && !value.is_a?(Hash) ? value.map { |each| permitted(each, filters) } : permitted(value, filters)
    end

    def permit(*filters, **nested) = Parameters.permitted(self, filters + [nested])
    def require(key) = self[key].presence || raise(ParameterMissing)
    def expect(*filters, **nested) = Coexec::Param.__invoke(self, :expect, *filters, **nested)
    def permitted? = true

    %i[permit! to_unsafe_h to_unsafe_hash].each do |name|
      define_method(name) { self }
    end
  end
end
