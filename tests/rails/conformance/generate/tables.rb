# frozen_string_literal: true

module Conformance
  # Draws the models and their columns.
  class Tables
    NAMES = %w[Team Project Post Task Comment Note Tag].freeze
    # A name has one type everywhere, so that a request parameter of that name has one too.
    COLUMNS = { 'title' => :string, 'code' => :string, 'active' => :boolean, 'pinned' => :boolean,
                'position' => :integer, 'status' => :enum }.freeze

    def initialize(dice)
      @dice = dice
    end

    def domain
      names = ['User', *(NAMES & @dice.several(NAMES, 1..3))]
      models = names.each_with_index.map { |name, rank| model(name, rank) }
      domain = Domain.new(models:, joins: [], services: [], jobs: [], current: @dice.chance(30),
                          direction: @dice.one_of(:down, :down, :up), defaults: @dice.one_of('6.1', '6.1', '6.0'))
      domain.models << model('Entry', models.size) if models.size < 4 && @dice.chance(15)
      Associations.new(@dice, domain).draw
      models.each { |each| index(each) if @dice.chance(30) }
      domain
    end

    private

    def model(name, rank)
      model = Model.new(name, rank)
      @dice.several(COLUMNS.to_a, 2..4).each { |column, type| model.columns << column(column, type) }
      model.timestamps = @dice.chance(20)
      model.subclasses.concat(@dice.several(%w[Special Guest], 1..2).map { |kind| kind + name }) if @dice.chance(12)
      model
    end

    def column(name, type)
      null = @dice.chance(type == :boolean ? 45 : 70)
      defaults = { string: ['', 'a'], integer: [0, 1], boolean: [false, false, true], enum: LABELS.first(2) }
      default = @dice.pick(defaults[type]) if @dice.chance(null ? 20 : 80)
      Column.new(name:, type:, null:, default:, backing: @dice.one_of(:integer, :integer, :string))
    end

    def index(model)
      candidates = model.columns_of(:string, :integer).map(&:name) + (model.plain_keys.map(&:column) * 2)
      columns = @dice.several(candidates, 1..2).uniq
      return if columns.empty?

      tests = model.columns_of(:boolean).flat_map { |flag| [flag.name, "#{flag.name} = 1", "NOT #{flag.name}"] }
      tests += model.columns.select(&:null).map { |each| "#{each.name} IS #{@dice.one_of('', 'NOT ')}NULL" }
      model.indexes << Index.new(columns, (@dice.pick(tests) if @dice.chance(35)))
    end
  end
end
