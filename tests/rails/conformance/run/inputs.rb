# frozen_string_literal: true

module Conformance
  # Draws what a request sends to one start store.
  class Inputs
    # No row has it, and none that a request creates will.
    MISSING_ID = 9999

    def initialize(dice, rows)
      @dice = dice
      @rows = rows
    end

    def parameters(fields)
      fields.select { |name, type| @dice.chance(likelihood(name, type)) }.transform_values { |type| parameter(type) }
    end

    def existing_id(model) = @dice.pick(@rows[model.table])&.fetch(model.primary_key)
    def id(model) = (existing_id(model) if @dice.chance(97)) || MISSING_ID

    # A value as code would pass it.
    def plain(kind)
      @dice.pick({ string: [*STRINGS, 'd', ''], integer: [0, 1, 2, 3], boolean: [true, false], enum: LABELS,
                   fresh: ['new'] }[kind])
    end

    private

    def likelihood(name, type)
      return 50 if name == '_destroy' || (type.is_a?(Type) && type.association)

      type.is_a?(Type) && type.kind != :id ? 90 : 98
    end

    def parameter(type)
      if type.is_a?(Form)
        return type.many ? Array.new(@dice.roll(1..2)) { parameters(type.fields) } : parameters(type.fields)
      end
      return ids(type.model) if type.kind == :ids
      return Array.new(2) { plain(type.element).to_s } if type.kind == :list
      return @dice.one_of(nil, '') if @dice.chance(type.kind == :id ? 2 : 8)

      case type.kind
      when :id then id(type.model).to_s
      when :boolean then @dice.one_of('1', '0', '1', '0', true, false)
      when :enum then @dice.chance(3) ? 'bogus' : plain(:enum)
      else plain(type.kind).to_s
      end
    end

    def ids(model) = @dice.several(@rows[model.table].pluck(model.primary_key), 0..2).map(&:to_s) + odd_ids
    def odd_ids = @dice.weighted([] => 16, [''] => 1, [MISSING_ID.to_s] => 1)
  end
end
