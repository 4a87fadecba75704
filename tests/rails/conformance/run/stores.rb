# frozen_string_literal: true

module Conformance
  # Draws start stores, as rows of raw column values by table. They try to keep the validations, and the judge skips
  # those that fail to.
  class Stores
    STAMP = '2000-01-01 00:00:00'

    def initialize(dice, domain, database)
      @dice = dice
      @domain = domain
      @database = database
    end

    def draw
      @rows = {}
      @database.restore({})
      @domain.models.each { |model| fill(model) }
      @domain.joins.each { |pair| join(pair) }
      @domain.models.each { |model| count(model) }
      @domain.models.each { |model| model.attachments.product(@rows[model.table]) { attach(model, _1, _2) } }
      @rows
    end

    private

    def fill(model)
      rows = @rows[model.table] = []
      rules = model.rules.select { |rule| rule.always || @dice.chance(75) }
      @dice.weighted(0 => model.rank.zero? ? 0 : 1, 1 => 5, 2 => 16, 3 => 10).times do
        8.times do
          row = row(model, (model.rank * 100) + rows.size + 1)
          break rows << row if keeps?(model, rules, row, rows) && @database.insert(model.table, row)
        end
      end
    end

    def row(model, id)
      row = { model.primary_key => model.natural? ? id.to_s : id }
      row['type'] = @dice.pick([nil, *model.subclasses]) if model.subclasses.any?
      row.merge!('created_at' => STAMP, 'updated_at' => STAMP) if model.timestamps
      model.columns.each { |column| row[column.name] = cell(column) }
      model.stamps.each { |name| row[name] = (STAMP if @dice.chance(30)) }
      row[model.machine.column] = (@dice.pick(model.machine.states) if @dice.chance(92)) if model.machine&.own_column?
      model.keys.each do |key|
        target = @dice.pick(key.targets)
        parent = @dice.pick(@rows[target.table]) if key.needed? || @dice.chance(80)
        row[key.column] = parent&.fetch(target.primary_key)
        row[key.type_column] = (target.name if parent || @dice.chance(40)) if key.polymorphic
      end
      row
    end

    def cell(column)
      return if column.null && @dice.chance(column.validated ? 5 : 20)

      case column.type
      when :string then @dice.chance(column.validated ? 3 : 12) ? '' : @dice.pick(STRINGS)
      when :integer then @dice.roll(1..3)
      when :boolean then @dice.roll(0..1)
      when :enum then column.stored(@dice.pick(LABELS))
      end
    end

    def keeps?(model, rules, row, others)
      model.keys.all? { |key| row[key.column] || !key.needed? } && rules.all? do |rule|
        cells = row.values_at(*rule.columns)
        next cells.all?(&:present?) if rule.kind == :present

        others.none? { |other| other.values_at(*rule.columns) == cells }
      end
    end

    def join(pair)
      columns = pair.map { |model| "#{model.singular}_id" }
      left, right = pair.map { |model| @rows[model.table].pluck(model.primary_key) }
      @rows[pair.map(&:table).join('_')] = left.product(right).select { @dice.chance(40) }.map { columns.zip(_1).to_h }
    end

    def attach(model, part, row)
      return if @dice.chance(40)

      owner = { 'name' => part.name, 'record_type' => model.name, 'record_id' => row[model.primary_key] }
      return (@rows['action_text_rich_texts'] ||= []) << owner.merge('body' => 'x') if part.text?

      id = (@rows['active_storage_blobs'] ||= []).size + 1
      # One that has not been identified raises when another is attached beside it, as its file is missing.
      @rows['active_storage_blobs'] << { 'id' => id, 'key' => "blob#{id}", 'filename' => 'x', 'service_name' => 'disk',
                                         'metadata' => JSON.generate(identified: id.even?) }
      (@rows['active_storage_attachments'] ||= []) << owner.merge('blob_id' => id)
    end

    # Rails trusts a counter cache to say whether an association is empty.
    def count(child)
      child.associations.select { |each| each.options[:counter_cache] }.each do |association|
        key = association.key
        key.targets.each do |target|
          keys = @rows[child.table].select { !key.polymorphic || _1[key.type_column] == target.name }.pluck(key.column)
          @rows[target.table].each { |parent| parent["#{child.table}_count"] = keys.count(parent[target.primary_key]) }
        end
      end
    end
  end
end
