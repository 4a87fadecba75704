# frozen_string_literal: true

module Conformance
  # Draws a model's validations, and notes what a start store has to keep for them.
  class Validations
    include Text

    KINDS = { presence: 6, uniqueness: 5, custom: 3, other: 2, of_keys_columns: 5 }.freeze

    def initialize(dice, grammar, model)
      @dice = dice
      @grammar = grammar
      @model = model
    end

    def draw(count)
      Array.new(count) { @dice.attempt(KINDS) { |kind| send(kind) } }
    end

    private

    def test = @grammar.within(Scope.of(Expr.record('self', @model), saves: [], destroys: []), &:condition)

    def occasion
      flag = @dice.pick(@model.columns_of(:boolean))
      case @dice.weighted(always: 12, on: 2, flag: flag ? 3 : 0, test: 1)
      when :on then "on: :#{@dice.one_of('create', 'update')}"
      when :flag then "#{@dice.one_of('if', 'unless')}: :#{flag.name}?"
      when :test then "if: -> { #{test} }"
      end
    end

    def presence
      part = @dice.pick(@model.columns_of(:string, :enum, :integer) + @model.plain_keys.reject { _1.target == @model })
      return unless part

      condition = occasion
      part.validated = true if part.is_a?(Column)
      column = part.is_a?(Key) ? part.column : part.name
      @model.rules << Rule.new(:present, [column], condition.nil?)
      "validates #{list(":#{@dice.one_of(part.name, column)}", 'presence: true', condition)}"
    end

    def uniqueness
      name = @dice.pick(@model.columns_of(:string, :integer).map(&:name) + @model.plain_keys.map(&:column)) or return
      others = @model.plain_keys.map(&:column) + @model.columns_of(:boolean, :enum).map(&:name) - [name]
      scope = @dice.pick(others) if @dice.chance(50)
      condition = occasion
      @model.rules << Rule.new(:distinct, [name, scope].compact, condition.nil?)
      lenient = "#{@dice.one_of('allow_nil', 'allow_blank')}: true" if @dice.chance(30)
      "validates #{list(":#{name}", "uniqueness: #{scope ? "{ scope: :#{scope} }" : true}", lenient, condition)}"
    end

    # On the columns of a primary key of text, or of a polymorphic key.
    def of_keys_columns
      return "validates :#{@model.primary_key}, presence: true" if @model.natural? && @dice.chance(70)

      key = @model.keys.find(&:polymorphic) or return
      if @dice.chance(50)
        @model.rules << Rule.new(:distinct, [key.column, key.type_column], true)
        "validates :#{key.column}, uniqueness: { scope: :#{key.type_column} }"
      else
        @model.rules << Rule.new(:present, [key.column], true)
        "validates :#{@dice.one_of(key.column, key.type_column)}, presence: true"
      end
    end

    def custom
      nest("validate#{occasion&.then { |text| "(#{text})" }} do", %(errors.add(:base, "is refused") if #{test}))
    end

    def other
      column = @dice.pick(@model.columns)
      children = @dice.pick(@model.associations.select { |each| each.key && each.macro != :belongs_to && each.target })
      return "validates_associated :#{children.name}" if children && @dice.chance(25)

      rule = { string: @dice.one_of('length: { maximum: 1 }', 'exclusion: { in: %w[z] }'),
               boolean: 'inclusion: { in: [true, false] }', enum: 'inclusion: { in: %w[draft live] }',
               integer: 'numericality: { greater_than: 0 }, allow_nil: true' }
      "validates #{list(":#{column.name}", rule[column.type], occasion)}"
    end
  end
end
