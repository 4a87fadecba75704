# frozen_string_literal: true

module Conformance
  # Collection proxies, relations and arrays, which answer the same messages in different ways.
  module Collections
    REFINEMENTS = { where_hash: 12, where_not: 3, where_text: 2, named_scope: 5, ordering: 2, joining: 1,
                    either: 1 }.freeze

    def collection(model = nil)
      attempt(held: 10, proxy: 9, relation: 6, array: 3) do |form|
        case form
        when :held then variable(:proxy, :relation, :array, model:)
        when :proxy then proxy(model)
        when :relation then relation(model)
        when :array then array(model)
        end
      end
    end

    # A chain of query methods that can follow the model's name.
    def refinement(model)
      produce(with_extras(REFINEMENTS, :refinements), model)
    end

    def criteria(model)
      pairs(several(model.columns + model.plain_keys, 1..(chance(20) ? 2 : 1)).to_h { |each| criterion(each) })
    end

    private

    def proxy(model = nil)
      rows = @scope.variables.select { |each| each.kind == :record && !each.nullable }
      pairs = rows.flat_map { |row| row.model.associations.select(&:many?).map { |association| [row, association] } }
      row, association = pick(pairs.select { |_, each| model.nil? || each.target == model })
      row && proxy_of(row, association)
    end

    def proxy_of(row, association)
      Expr.new(call(row, association.name), Type.new(:proxy, association.target, association))
    end

    def relation(model = nil)
      source = (variable(:relation, :proxy, model:) if chance(50)) || (proxy(model) if chance(65))
      model = source&.model || model || any_model
      start = source&.code || weighted(model.name => 12, "#{model.name}.unscoped" => 1, pick(model.classes) => 3)
      steps = Array.new(weighted(0 => 1, 1 => 8, 2 => 1)) { refinement(model) }
      Expr.new([start, *(steps.presence || 'all')].join('.'), Type.new(:relation, model))
    end

    def array(model)
      rows = (proxy(model) if chance(60)) || relation(model)
      model = rows.model
      code = attempt(copy: 5, filter: 5, order: 1, less: 1, listed: 1, part: 1, mapped: 2) do |form|
        case form
        when :copy then "#{rows}.to_a"
        when :filter then "#{rows}.#{one_of('select', 'reject')} #{predicate(model)}"
        when :order then "#{rows}.#{one_of('sort_by(&:id)', 'to_a.reverse', 'to_a.uniq', 'to_a.drop(1)', 'first(2)')}"
        when :less then variable(:record, model:)&.then { |row| "(#{rows}.to_a - [#{row}])" }
        when :listed then "[#{record(model)}, #{other_record(model)}].compact"
        when :part then "#{rows}.partition #{predicate(model)}.#{one_of('first', 'last')}"
        when :mapped then mapped(model)
        end
      end
      Expr.new(code, Type.new(:array, model))
    end

    def mapped(model)
      source = any_model
      association = pick(source.associations.select { |each| each.target == model }) or return
      step = association.many? ? 'flat_map(&:%s)' : one_of('map(&:%s).compact', 'filter_map(&:%s)')
      "#{relation(source)}.#{format(step, association.name)}#{'.uniq' if chance(50)}"
    end

    def criterion(part)
      return column_criterion(part) if part.is_a?(Column)

      row = variable(:record, model: part.target)
      return [part.name, row] if row && chance(50)

      [part.column, (id_of(part.target) if chance(85)) || 'nil']
    end

    def column_criterion(column)
      return [column.name, "[#{literal(column.type)}, #{one_of('nil', literal(column.type))}]"] if chance(8)

      several = input("#{column.name}_list", Type.new(:list, nil, nil, column.type)) if chance(5)
      return [column.name, several] if several

      [column.name, produce({ literal_value: 8, nil_value: column.null ? 1 : 0, input_value: 3, held_value: 3,
                              read_value: 1 }, column)]
    end

    def where_hash(model)
      ids = input("#{model.singular}_ids", Type.new(:ids, model)) if chance(15)
      ids ||= variable(:ids, :id, model:) if chance(50)
      "where(#{ids ? "#{model.primary_key}: #{ids}" : criteria(model)})"
    end

    # One pair only: 6.1 changed what `where.not` does with several.
    def where_not(model)
      row = variable(:record, model:)
      return "where.not(#{model.primary_key}: #{call(row, 'id')})" if row && chance(50)

      "where.not(#{pairs([criterion(pick(model.columns + model.plain_keys))].to_h)})"
    end

    def where_text(model)
      column = pick(model.columns_of(:string, :boolean, :integer)) or return
      name = "#{model.table}.#{column.name}"
      one_of(%(where("#{name} #{one_of('=', '<>')} ?", #{literal(column.type)})),
             %(where("#{name} IS #{one_of('', 'NOT ')}NULL")))
    end

    def named_scope(model)
      return pick(LABELS) if model.columns_of(:enum).any? && chance(35)

      scope = pick(model.scopes) or return
      scope.parameters.empty? ? scope.name : "#{scope.name}(#{literal(scope.parameters.first.kind)})"
    end

    def ordering(model)
      preload = pick(model.associations.select(&:target))&.then { |each| "includes(:#{each.name})" }
      id = model.primary_key
      pick(["order(:#{id})", "order(#{id}: :desc)", "order(:#{id}).limit(1)", preload].compact)
    end

    def joining(model)
      association = pick(model.associations.select { |each| each.key && each.target && each.target != model }) or return
      flag = pick(association.target.columns_of(:boolean))
      return "where.missing(:#{association.name})" if flag.nil? || chance(30)

      "joins(:#{association.name}).where(#{association.target.table}: { #{flag.name}: #{literal(:boolean)} })"
    end

    def either(model)
      "merge(#{model.name}.where(#{criteria(model)}).or(#{model.name}.where(#{criteria(model)})))"
    end

    def bind_collection
      rows = attempt(proxy: 3, relation: 4, array: 3) { |kind| send(kind, nil) }
      "#{declare(rows.model.table, rows.type)} = #{rows}"
    end

    def load_or_reload
      rows = variable(:proxy, :relation) || proxy
      return "#{rows}.#{one_of('load', 'to_a', 'reload', 'reset')}" if rows && chance(60)

      row = variable(:record) or return
      link = pick(row.model.associations.reject(&:many?))&.name
      choices = link ? [link, "reload_#{link}"] : []
      choices += %w[reload reload lock!] unless row.self?
      pick(choices)&.then { |message| call(row, message) }
    end
  end
end
