# frozen_string_literal: true

module Conformance
  # Seeded random choices.
  class Dice
    def initialize(seed)
      @seed = seed
      @random = Random.new(seed)
    end

    # For respelling what has been drawn, so that a new spelling leaves the rest of a seed's application as it is.
    def spelling = @spelling ||= Dice.new(@seed + (2**32))

    # The same, for what only some applications have.
    def extras = @extras ||= Dice.new(@seed + (2**33))

    def roll(range) = @random.rand(range)
    def chance(percent) = roll(1..100) <= percent
    def pick(items) = items.sample(random: @random)
    def one_of(*items) = pick(items)
    def several(items, range) = items.sample(roll(range), random: @random)
    def shuffle(items) = items.shuffle(random: @random)

    # A key of the hash, whose values are weights.
    def weighted(weights)
      ticket = roll(0...weights.values.sum)
      weights.find { |_, weight| (ticket -= weight).negative? }.first
    end

    # Draws keys until the block makes something of one, so a production that doesn't apply just gives nil.
    def attempt(weights)
      left = weights.select { |_, weight| weight.positive? }
      until left.empty?
        key = weighted(left)
        left.delete(key)
        result = yield key
        return result if result
      end
    end
  end
end
