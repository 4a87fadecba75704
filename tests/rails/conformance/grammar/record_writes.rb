# frozen_string_literal: true

module Conformance
  # Statements that write one record.
  module RecordWrites
    def assign(row = variable(:record))
      return unless row

      name, code = changes(row.model).first
      return "#{row}.#{name} ||= #{code}" if !row.nullable && chance(15)

      set(row, name, code)
    end

    private

    def save(row) = call(row, weighted('save' => 6, 'save!' => 5, 'save(validate: false)' => 1))

    def change_record
      row = record
      model = row.model
      saving = @scope.saves?(model) ? 1 : 0
      message = attempt(update: 10 * saving, attribute: 2 * saving, shorthand: 4 * saving, touch: saving,
                        columns: 3, column: 2, counter: 1) { |form| change_message(form, model) }
      call(row, message)
    end

    def change_message(form, model)
      case form
      when :update then "update#{bang}(#{pairs(changes(model))})"
      when :attribute then "update_attribute(:#{changes(model).first.join(', ')})"
      when :columns then "update_columns(#{pairs(changes(model, raw: true))})"
      when :column then "update_column(:#{changes(model, raw: true).first.join(', ')})"
      when :touch then 'touch'
      when :counter
        pick(model.columns_of(:integer))&.then { |each| "#{one_of('increment!', 'decrement!')}(:#{each.name})" }
      when :shorthand
        column = pick(model.columns_of(:boolean, :enum))
        column && (column.type == :enum ? "#{pick(LABELS)}!" : "toggle!(:#{column.name})")
      end
    end

    def assign_and_save
      row = record
      return unless @scope.saves?(row.model)

      with_record(row) { |held| lines(Array.new(roll(1..2)) { before_saving(held) }, save(held)) }
    end

    # What only autosave would write.
    def unsaved_change(row)
      association = pick(row.model.associations.select { |each| each.target && !each.read_only }) or return
      target = association.target
      reader = call(row, association.name)
      member = Expr.record(association.many? ? "#{reader}.to_a.first" : reader, target, nullable: true)
      case weighted(change: 3, mark: 2, build: 3)
      when :change then assign(member)
      when :mark then call(member, 'mark_for_destruction')
      when :build then "#{builder(row, association, 'build')}(#{construction(target, given: filled_by(association))})"
      end
    end

    def builder(row, association, verb, suffix = '')
      call(row, association.many? ? "#{association.name}.#{verb}#{suffix}" : "#{verb}_#{association.name}#{suffix}")
    end

    def filled_by(association) = (association.key unless association.macro == :belongs_to)

    def remove_record
      row = record
      key = row.model.keys.find(&:polymorphic)
      return "#{call(row, key.name)}&.#{one_of('destroy', 'delete', 'touch')}" if key && @scope.free? && chance(30)
      return if row.self? && !@scope.free?

      call(row, @scope.destroys?(row.model) ? weighted('destroy' => 6, 'destroy!' => 3, 'delete' => 2) : 'delete')
    end

    # Where a new record can come from: the source, its model and the key that it fills.
    def factory
      rows = (variable(:proxy) || proxy if chance(55))
      association = rows&.type&.association
      return [rows.code, rows.model, association.key] if rows && !association.read_only && @scope.saves?(rows.model)

      model = pick(@domain.models.select { |each| @scope.saves?(each) }) or return
      [chance(10) ? "#{model.name}.where(#{criteria(model)})" : pick(model.classes), model, nil]
    end

    def bound(model, code) = chance(50) ? "#{declare(model.singular, Type.new(:record, model))} = #{code}" : code

    def create_record
      source, model, given = factory
      source && bound(model, "#{source}.create#{bang}(#{construction(model, given:)})")
    end

    def build_and_save
      source, model, given = factory
      return unless source

      original = variable(:record, model:) if chance(20)
      code = "#{original}.dup" if original && !original.nullable
      code ||= "#{source}.#{given ? 'build' : 'new'}(#{construction(model, given:)})"
      row = declare(model.singular, Type.new(:record, model))
      lines("#{row} = #{code}", (before_saving(row) if chance(40)), save(row))
    end

    def before_saving(row) = (unsaved_change(row) if @scope.free? && chance(40)) || assign(row)

    def find_or_create
      source, model, given = factory
      return unless source

      wanted = initial(model, given:).reject { |_, code| code.to_s.include?('.new(') }
      wanted = pairs(wanted.presence || pick(model.columns).then { |column| { column.name => value(column) } })
      case weighted(plain: 5, block: 2, first: 2, initialize: 2, create_first: 1)
      when :plain then bound(model, "#{source}.find_or_create_by#{bang}(#{wanted})")
      when :first then bound(model, "#{source}.where(#{wanted}).first_or_create#{bang}")
      when :create_first then bound(model, "#{source}.create_or_find_by#{bang}(#{wanted})")
      when :block
        row = Expr.record(fresh(model.singular), model)
        "#{source}.find_or_create_by#{bang}(#{wanted}) { |#{row}| #{assign(row)} }"
      when :initialize
        row = declare(model.singular, Type.new(:record, model))
        lines("#{row} = #{source}.find_or_initialize_by(#{wanted})", assign(row), save(row))
      end
    end

    def write_singular
      row = record
      choices = row.model.associations.select { |each| !each.many? && each.key && each.target }
      choices.select! { |each| @scope.saves?(each.target) && @scope.destroys?(each.target) }
      association = pick(choices) or return
      target = association.target
      arguments = -> { construction(target, given: filled_by(association)) }
      with_record(row) do |held|
        code = case weighted(create: 3, build: 2, assign: 3, assign_new: 1, clear: 1)
               when :create then "#{builder(held, association, 'create', bang)}(#{arguments.call})"
               when :build then "#{builder(held, association, 'build')}(#{arguments.call})#{'.save' if chance(50)}"
               when :assign then set(held, association.name, record(target))
               when :assign_new then set(held, association.name, "#{target.name}.new(#{arguments.call})")
               when :clear then set(held, association.name, 'nil')
               end
        lines(code, (save(held) if @scope.saves?(held.model) && chance(60)))
      end
    end
  end
end
