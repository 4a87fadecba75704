# frozen_string_literal: true

module Conformance
  # How `paranoia` or `discard` marks a model's rows: by a `stamp`, or for `paranoia` by a `flag` beside it.
  SoftDeletion = Struct.new(:gem, :stamp, :flag) do
    include Text

    def self.draw(dice, domain)
      gems = domain.extras & %i[paranoia discard]
      return if gems.empty?

      dice.several(domain.models, 1..3).each do |model|
        gem = dice.pick(gems)
        stamp = dice.chance(80) ? { paranoia: 'deleted_at', discard: 'discarded_at' }[gem] : 'hidden_at'
        flag = dice.pick(model.columns_of(:boolean)) if gem == :paranoia && dice.chance(20)
        model.soft_deletion = new(gem, stamp, flag)
        model.stamps << stamp
      end
    end

    def paranoid? = gem == :paranoia

    def callback_kinds
      events = paranoid? ? %w[restore real_destroy] : %w[discard undiscard]
      events.product([['before', 7], ['after', 10], ['around', 1]]).to_h do |event, (time, weight)|
        [:"#{time}_#{event}", weight]
      end
    end

    def declaration(dice) = paranoid? ? paranoia(dice) : discard(dice)

    private

    def discard(dice)
      ['include Discard::Model', ("self.discard_column = :#{stamp}" if stamp != 'discarded_at'),
       ('default_scope -> { kept }' if dice.chance(30))]
    end

    def paranoia(dice)
      column = flag&.name || stamp
      settings = options(column: (column.to_sym if column != 'deleted_at'), sentinel_value: (true if flag),
                         without_default_scope: (true if dice.chance(15)))
      ["acts_as_paranoid #{settings}".strip, (flag_methods(dice) if flag)]
    end

    def flag_methods(dice)
      { destroy: ['Time.current', flag.null ? dice.one_of('nil', 'false') : 'false'], restore: %w[nil true] }
        .map do |event, (time, truth)|
          nest("def paranoia_#{event}_attributes", "{ #{pairs(stamp => time, flag.name => truth)} }")
        end
    end
  end
end
