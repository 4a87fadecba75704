# frozen_string_literal: true

module Conformance
  # Draws a model's callbacks and its overrides of ActiveRecord's methods: the code that runs unasked.
  class Callbacks
    include Text

    KINDS = { before_validation: 4, after_validation: 1, before_save: 5, around_save: 1, after_save: 5,
              before_create: 3, around_create: 1, after_create: 5, before_update: 3, around_update: 1, after_update: 4,
              before_destroy: 8, around_destroy: 1, after_destroy: 6, after_commit: 4, after_create_commit: 1,
              after_update_commit: 1, after_destroy_commit: 1, after_save_commit: 1, after_rollback: 1, after_touch: 1,
              after_initialize: 1 }.freeze

    def initialize(dice, grammar, domain, model)
      @dice = dice
      @grammar = grammar
      @domain = domain
      @model = model
      @row = Expr.record('self', model)
      @count = 0
    end

    # Its declaration, and the method that this names if it names one.
    def callback
      kind = @dice.weighted(KINDS.merge(@model.soft_deletion&.callback_kinds || {})).to_s
      return [initializer, nil] if kind == 'after_initialize'

      if kind.start_with?('around') || @dice.chance(55)
        name = "#{kind.split('_', 2).last}_step#{@count += 1}"
        ["#{kind} #{list(":#{name}", settings(kind))}", nest("def #{name}", code(kind, 'return'))]
      else
        [nest("#{kind}#{settings(kind).presence&.then { |text| "(#{text})" }} do", code(kind, 'next')), nil]
      end
    end

    def override
      column = @dice.pick(@model.columns)
      flag = @dice.pick(@model.columns_of(:boolean))
      case @dice.weighted(destroy: 3, soft: flag ? 2 : 0, save: 2, reader: 1, writer: 2)
      when :destroy then nest('def destroy', within('before_destroy', abortable: false, &:write), 'super')
      when :soft
        nest('def destroy', (within('before_destroy') { |it| "return super if #{it.condition}" } if @dice.chance(50)),
             "update_column(:#{flag.name}, #{@dice.chance(50)})")
      when :save then nest("def save#{@dice.one_of('', '!')}(**)", within('before_save') { _1.assign(@row) }, 'super')
      when :reader then nest("def #{column.name}", "super.presence || #{fallback(column)}")
      when :writer then nest("def #{column.name}=(value)", "super(value.presence || #{fallback(column)})")
      end
    end

    # A method for `before_add` and its like.
    def member_hook(name, association)
      member = Expr.record('member', association.target)
      scope = Scope.of(@row, member, saves: [], destroys: [])
      nest("def #{name}(member)", @grammar.within(scope) { |it| @dice.chance(30) ? it.jump : it.write })
    end

    # The body of a callback that a gem runs around a save.
    def hook(kind, exit)
      within('after_save', exit:) do |grammar|
        case @dice.weighted(assign: kind.match?(/before|enter|exit/) ? 5 : 2, jump: 1, write: 5)
        when :assign then grammar.assign(@row)
        when :jump then grammar.jump
        when :write then grammar.write
        end
      end
    end

    def test = within('before_validation', &:condition)

    private

    def fallback(column) = column.type == :enum ? '"draft"' : @grammar.literal(column.type)

    def initializer
      column = @dice.pick(@model.columns)
      "after_initialize { self.#{column.name} ||= #{fallback(column)}#{' if new_record?' if @dice.chance(60)} }"
    end

    def settings(kind)
      events = kind.include?('validation') ? %i[create update] : %i[create update destroy]
      on = @dice.several(events, 1..2) if kind.match?(/validation|after_commit|rollback/) && @dice.chance(50)
      list(on && "on: #{(on.one? ? on.first : on).inspect}", (guard(kind) if @dice.chance(35)),
           ('prepend: true' if kind.match?(/before|after_(save|destroy)\z/) && @dice.chance(15)))
    end

    def guard(kind)
      name = @dice.pick(@model.columns).name
      changed = kind.match?(/after_(?!valid)/) ? ":saved_change_to_#{name}?" : ":#{name}_changed?"
      test = @dice.chance(50) ? @dice.one_of(":#{name}?", changed) : "-> { #{within(kind, &:condition)} }"
      "#{@dice.one_of('if', 'if', 'unless')}: #{test}"
    end

    def code(kind, exit)
      within(kind, exit:) do |grammar|
        next around(grammar) if kind.start_with?('around')

        early = kind.match?(/before_(?!destroy)|validation/)
        form = @dice.weighted(assign: early ? 10 : 0, jump: kind.start_with?('before') ? 5 : 1, body: early ? 3 : 8)
        case form
        when :assign then grammar.assign(@row)
        when :jump then lines((grammar.write if @dice.chance(35)), grammar.jump)
        when :body then grammar.body(1..(@dice.chance(25) ? 2 : 1))
        end
      end
    end

    def around(grammar)
      lines((grammar.write if @dice.chance(50)), @dice.chance(85) ? 'yield' : "yield if #{grammar.condition}",
            (grammar.write if @dice.chance(60)))
    end

    def within(kind, abortable: kind.start_with?('before'), **rest, &block)
      saves, destroys = reach(kind)
      @grammar.within(Scope.of(@row, saves:, destroys:, abortable:, **rest).inner, &block)
    end

    # Callbacks set off others in one direction only, and not at all where a touch or a validation would come back.
    def reach(kind)
      return [[], []] if kind.match?(/validation|touch|rollback/) || (kind.include?('commit') && touched?)

      if @domain.direction == :down
        below = @domain.models.drop(@model.rank + 1)
        kind.match?(/\A(before|around)_(save|create|update)/) ? [[], []] : [below, below]
      else
        [kind.start_with?('after') ? @domain.models.first(@model.rank) : [], []]
      end
    end

    def touched?
      @domain.models.flat_map(&:associations).any? { |each| each.options[:touch] || each.options[:autosave] }
    end
  end
end
