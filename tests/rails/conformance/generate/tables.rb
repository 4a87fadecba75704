# frozen_string_literal: true

module Conformance
  # Draws the models and their columns.
  class Tables
    NAMES = %w[Team Project Post Task Comment Note Tag].freeze
    # A name has one type everywhere, so that a request parameter of that name has one too.
    COLUMNS = { 'title' => :string, 'code' => :string, 'active' => :boolean, 'pinned' => :boolean,
                'position' => :integer, 'status' => :enum }.freeze
    # A polymorphic key that the code treats as two plain columns.
    BARE_KEY = { 'about_type' => :string, 'about_id' => :integer }.freeze
    ATTACHMENTS = { has_one_attached: 'photo', has_many_attached: 'files', has_rich_text: 'body' }.freeze
    DEFAULTS = %w[6.0 6.1 7.0 7.1 7.2 8.0 8.1].freeze

    def initialize(dice)
      @dice = dice
    end

    def domain
      names = ['User', *(NAMES & @dice.several(NAMES, 1..3))]
      models = names.each_with_index.map { |name, rank| model(name, rank) }
      domain = Domain.new(models:, joins: [], services: [], jobs: [], current: @dice.chance(30),
                          extras: Extras.draw(@dice.extras), policies: {},
                          direction: @dice.one_of(:down, :down, :up), defaults:)
      domain.models << model('Entry', models.size) if models.size < 4 && @dice.chance(15)
      Associations.new(@dice, domain).draw
      [SoftDeletion, StateMachine].each { |gem| gem.draw(@dice, domain) }
      models.each { |each| index(each) if @dice.chance(30) }
      domain
    end

    private

    def defaults
      version = ActiveRecord::VERSION::STRING[/\d+\.\d+/]
      earlier = DEFAULTS.take_while { |each| each != version }
      @dice.one_of(version, version, earlier.size > 1 ? @dice.pick(earlier) : earlier.first)
    end

    def model(name, rank)
      model = Model.new(name, rank)
      @dice.several(COLUMNS.to_a, 2..4).each { |column, type| model.columns << column(column, type) }
      model.timestamps = @dice.chance(20)
      model.subclasses.concat(@dice.several(%w[Special Guest], 1..2).map { |kind| kind + name }) if @dice.chance(12)
      model.tap { rarities(model) }
    end

    def rarities(model)
      model.primary_key = 'slug' if @dice.chance(5)
      BARE_KEY.each { |name, type| model.columns << column(name, type) } if @dice.chance(5)
      model.attachments.concat(@dice.several(ATTACHMENTS.to_a, 1..2).map { Attachment.new(*_1) }) if @dice.chance(6)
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
      model.keys.find(&:polymorphic)&.then { |key| columns = [key.type_column, key.column] if @dice.chance(30) }
      return if columns.empty?

      tests = model.columns_of(:boolean).flat_map { |flag| [flag.name, "#{flag.name} = 1", "NOT #{flag.name}"] }
      tests += model.columns.select(&:null).map { |each| "#{each.name} IS #{@dice.one_of('', 'NOT ')}NULL" }
      kept = "#{model.stamps.first} IS NULL" if model.stamps.any? && @dice.chance(50)
      model.indexes << Index.new(columns, kept || (@dice.pick(tests) if @dice.chance(35)))
    end
  end
end
