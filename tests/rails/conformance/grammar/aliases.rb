# frozen_string_literal: true

module Conformance
  # Records that are changed by way of one variable or collection, and saved by way of another.
  module Aliases
    private

    def through_aliases
      return unless @scope.free?

      rows = collection
      list = Expr.new(fresh('list'), Type.new(:array, rows.model))
      ways = { through_views: 5, through_children: 3, through_parents: 2, through_the_inverse: 1 }
      lines("#{list} = #{rows}.to_a", produce(ways, list))
    end

    def through_views(list)
      views = Array.new(2) { view_of(list) }
      held = views.map { |view| Expr.new(fresh('view'), view.type, view.nullable) }
      lines(held.zip(views).map { |name, view| "#{name} = #{view}" },
            (each_of(held.last) { |row| assign(row) } if chance(30)),
            each_of(held.first) { |row| assign(row) }, each_of(held.last) { |row| save(row) })
    end

    def view_of(list)
      return Expr.record("#{list}.#{one_of('first', 'last')}", list.model, nullable: true) if chance(35)

      Expr.new(one_of(list.code, "#{list}.select #{predicate(list.model)}", "#{list}.index_by(&:id).values",
                      "#{list}.map { |row| [row] }.flatten", "#{list}.group_by(&:id).values.flatten",
                      "#{list}.each_with_object([]) { |row, all| all << row }"), list.type)
    end

    def through_children(list)
      association = pick(list.model.associations.select { |each| each.many? && each.target && !each.read_only })
      association && through(list, association) { |row| proxy_of(row, association) }
    end

    def through_parents(list)
      association = pick(list.model.associations.select { |each| !each.many? && each.target })
      association && through(list, association) do |row|
        Expr.record(call(row, association.name), association.target, nullable: true)
      end
    end

    # The block gives what the association holds for a row.
    def through(list, association)
      held = Expr.new("#{list}.flat_map(&:#{association.name}).compact", Type.new(:array, association.target))
      by_owners = -> { each_of(list) { |row| each_of(yield(row)) { |inner| assign(inner) } } }
      with_a_view(list) do |view|
        lines((each_of(list) { |row| "Array(#{call(row, association.name)})" } if chance(60)),
              chance(20) ? each_of(held) { |inner| assign(inner) } : by_owners.call,
              each_of(view) { |row| chance(30) ? save(row) : each_of(yield(row)) { |inner| save(inner) } })
      end
    end

    # A new record is given its owner, and only the owner is saved.
    def through_the_inverse(list)
      association = pick(list.model.associations.select { |each| each.macro == :has_one && each.key && each.target })
      association && with_a_view(list) do |view|
        lines(each_of(list) { |row| "#{association.target.name}.new(#{association.key.name}: #{row})" },
              each_of(view) { |row| save(row) })
      end
    end

    # The block is given the list, or something that is taken from it beforehand.
    def with_a_view(list)
      return yield(list) if chance(50)

      view = view_of(list)
      held = Expr.new(fresh('view'), view.type, view.nullable)
      lines("#{held} = #{view}", yield(held))
    end

    def each_of(held)
      return yield(held) if held.kind == :record

      row = Expr.record(fresh(held.model.singular), held.model)
      nest("#{held}.each do |#{row}|", yield(row))
    end
  end
end
