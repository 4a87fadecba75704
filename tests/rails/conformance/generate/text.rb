# frozen_string_literal: true

module Conformance
  # Lays out Ruby source.
  module Text
    module_function

    def lines(*parts) = parts.flatten.compact.join("\n")
    def indent(*parts) = lines(*parts).gsub(/^(?=.)/, '  ').presence
    def nest(head, *body) = lines(head, indent(*body), 'end')
    def list(*parts) = parts.flatten.compact.reject(&:empty?).join(', ')

    # Keyword arguments, from values that are source already.
    def pairs(hash) = list(hash.map { |key, code| "#{key}: #{code}" })

    # Keyword arguments, from plain values.
    def options(hash) = pairs(hash.compact.transform_values(&:inspect))
  end
end
