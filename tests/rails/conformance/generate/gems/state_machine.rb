# frozen_string_literal: true

module Conformance
  # A machine of `aasm`, on an enum or on a string column of its own. With no `name` it is the default one.
  StateMachine = Struct.new(:name, :column, :states, :events, :scoped) do
    def self.draw(dice, domain)
      return unless domain.has?(:aasm)

      dice.several(domain.models, 1..2).each do |model|
        enum = model.columns_of(:enum).first if dice.chance(80)
        name = 'review' if dice.chance(15)
        model.machine = new(name, enum&.name || name || 'aasm_state', enum ? LABELS : %w[waiting running done],
                            dice.several(%w[start finish reopen], 1..3), dice.chance(92))
      end
    end

    def own_column? = states != LABELS
    def handle = name ? "aasm(:#{name})" : 'aasm'
  end

  # Writes the declaration of a model's state machine.
  class MachineSource
    include Text

    SETTINGS = { whiny_transitions: false, whiny_persistence: true, skip_validation_on_save: true,
                 use_transactions: false, requires_new_transaction: false, requires_lock: true,
                 no_direct_assignment: true }.freeze
    OF_MACHINE = %w[before_all_events after_all_events after_all_transitions before_all_transactions
                    after_all_transactions ensure_on_all_events error_on_all_events].freeze
    OF_STATE = %w[before_enter enter after_enter before_exit exit after_exit].freeze
    OF_EVENT = %w[before after after after success before_success after_commit before_transaction after_transaction
                  ensure error].freeze

    attr_reader :hooks

    def initialize(dice, model, callbacks)
      @dice = dice
      @model = model
      @machine = model.machine
      @callbacks = callbacks
      @hooks = []
    end

    def declaration
      initial = @dice.pick(@machine.states) if @dice.chance(70)
      ['include AASM',
       nest("aasm#{list((":#{@machine.name}" if @machine.name), settings).presence&.then { "(#{_1})" }} do",
            @machine.states.map { |name| state(name, initial) }, @machine.events.map { |name| event(name) },
            (@dice.pick(OF_MACHINE).then { |kind| "#{kind} #{code(kind)}" } if @dice.chance(20)))]
    end

    private

    def settings
      usual = @machine.name || 'aasm_state'
      is_numbered = !@machine.own_column? && @model.columns_of(:enum).first.backing == :integer
      options(column: (@machine.column.to_sym if @machine.column != usual),
              enum: (true if is_numbered && @dice.chance(70)),
              create_scopes: (false unless @machine.scoped),
              **SETTINGS.select { |name, _| @dice.chance(name.start_with?('whiny') ? 30 : 8) })
    end

    # Loading a row may enter the first state, so nothing is written then.
    def state(name, initial)
      is_first = name == (initial || @machine.states.first)
      kind = @dice.pick(is_first ? OF_STATE.grep_v(/_enter/) : OF_STATE) if @dice.chance(15)
      "state #{list(":#{name}", ('initial: true' if name == initial), kind && "#{kind}: #{code(kind)}")}"
    end

    def event(name)
      kinds = @dice.several(OF_EVENT, 0..2)
      given, inner = kinds.uniq.partition { |kind| kind == 'ensure' || @dice.chance(50) }
      inner << given.first if given.first && given.first != 'ensure' && @dice.chance(15)
      nest("event #{list(":#{name}", given.map { |kind| "#{kind}: #{code(kind)}" }, (guard if @dice.chance(15)))} do",
           inner.map { |kind| nest("#{kind} do", @callbacks.hook(kind, 'next')) },
           Array.new(@dice.roll(1..2)) { transition })
    end

    def transition
      from = @dice.several(@machine.states, 1..3).map(&:to_sym) if @dice.chance(90)
      kind = @dice.one_of('after', 'success') if @dice.chance(20)
      "transitions #{list(options(from: from&.one? ? from.first : from, to: @dice.pick(@machine.states).to_sym),
                          (guard if @dice.chance(25)), kind && "#{kind}: #{code(kind)}")}"
    end

    def guard = "#{@dice.one_of('guard', 'if', 'unless')}: -> { #{@callbacks.test} }"

    def code(kind)
      name = "on_#{kind}#{@hooks.size}"
      @hooks << nest("def #{name}", @callbacks.hook(kind, 'return'))
      @dice.weighted(":#{name}" => 6, "[:#{name}]" => 1, "-> { #{name} }" => 2)
    end
  end
end
