# frozen_string_literal: true

module Conformance
  # Draws the keys between tables and the associations over them. Keys point at models of no higher rank.
  class Associations
    MANY = { nil => 5, destroy: 9, delete_all: 3, nullify: 3, restrict_with_error: 1, restrict_with_exception: 1,
             destroy_async: 1 }.freeze
    ONE = MANY.transform_keys(delete_all: :delete).freeze

    def initialize(dice, domain)
      @dice = dice
      @domain = domain
      @models = domain.models
    end

    def draw
      @models.drop(1).each { |child| child.name == 'Entry' ? delegate(child) : parents(child) }
      tree(@dice.pick(@models)) if @dice.chance(5)
      join(*@dice.several(@models, 2..2)) if @dice.chance(35)
      @models.each { |model| join_by(model) if @dice.chance(15) }
      @models.each { |model| through(model) if @dice.chance(@domain.has?(:merges) ? 90 : 50) }
      @models.each { |model| through_subject(model) } if @domain.has?(:typed_source)
      @models.each { |model| model.keys.each { |key| upward_dependent(model, key) if @dice.chance(12) } }
    end

    private

    def add(model, macro, name, target, options = {}, **rest)
      return if model.association(name)

      Association.new(macro:, name:, target:, options:, **rest).tap { |each| model.associations << each }
    end

    def parents(child)
      earlier = @models.first(child.rank)
      return polymorphic(child, @dice.several(earlier, 1..2)) if @dice.chance(polymorphic_share)

      @dice.several(earlier, 1..2).zip(%w[owner source]) do |parent, role|
        key = belongs_to(child, parent, @dice.chance(20) ? role : parent.singular)
        inverse(parent, child, key) if @dice.chance(92)
      end
    end

    def polymorphic_share = @domain.has?(:typed_source) || @domain.has?(:counters) ? 40 : 14

    def belongs_to(child, parent, name, required: @dice.chance(55))
      null = parent == child || @dice.chance(required ? 55 : 95)
      enforced = @dice.weighted(no_action: 4, restrict: 1, cascade: 3, nullify: null ? 2 : 0) if @dice.chance(40)
      key = Key.new(name:, targets: [parent], null:, required:, enforced:)
      child.keys << key
      options = { class_name: (parent.name if name != parent.singular), optional: (true unless required),
                  touch: (true if @dice.chance(12)), autosave: (true if @dice.chance(10)) }
      association = add(child, :belongs_to, name, parent, options, key:)
      count(association, child) if @dice.chance(@domain.has?(:counters) ? 70 : 12)
      key
    end

    def count(association, child)
      counters = association.key.targets.map(&:counters)
      return if counters.flatten.include?("#{child.table}_count")

      association.options[:counter_cache] = true
      counters.each { |own| own << "#{child.table}_count" }
    end

    def inverse(parent, child, key, one: @dice.chance(22))
      options = { dependent: @dice.weighted(one ? ONE : MANY), validate: (one if @dice.chance(6)),
                  autosave: @dice.weighted(nil => 16, true => 3, false => 1) }.merge(way_back(parent, key))
      options[:touch] = true if one && touches_down?(child, key)
      association = add(parent, one ? :has_one : :has_many, one ? child.singular : child.table, child, options, key:)
      if @dice.chance(22)
        association.nested = { allow_destroy: (true if @dice.chance(75)), reject_if: (:all_blank if @dice.chance(20)) }
      end
      return single(child, key) if one

      association.scope = scope(child) if @dice.chance(@domain.has?(:merges) ? 35 : 10)
      scoped(parent, child, key) if @dice.chance(20)
      one_of_many(parent, child, key) if @domain.has?(:one_of_many)
    end

    # Not where the child touches back, which would never end.
    def touches_down?(child, key)
      @domain.has?(:rarities) && !child.association(key.name).options[:touch] && @dice.chance(50)
    end

    # A `has_one` over the rows of a `has_many`, of which there may be several.
    def one_of_many(parent, child, key)
      options = { class_name: child.name, dependent: @dice.one_of(nil, :destroy, :destroy, :delete, :nullify) }
      add(parent, :has_one, "some_#{child.singular}", child, options.merge(way_back(parent, key)), key:)
    end

    def way_back(parent, key)
      return { as: key.name.to_sym } if key.polymorphic

      { foreign_key: (key.column.to_sym if key.name != parent.singular),
        inverse_of: @dice.weighted(nil => 12, key.name.to_sym => 5, false => 1) }
    end

    def single(child, key)
      child.rules << Rule.new(:distinct, [key.column], true)
      child.indexes << Index.new([key.column]) if !key.polymorphic && @dice.chance(35)
    end

    def scope(model)
      column = @dice.pick(model.columns_of(:boolean, :enum))
      return "-> { order(:#{model.primary_key}) }" if column.nil? || @dice.chance(20)

      "-> { where(#{column.name}: #{column.type == :enum ? ":#{@dice.pick(LABELS)}" : @dice.chance(70)}) }"
    end

    def scoped(parent, child, key)
      options = { class_name: child.name, dependent: @dice.one_of(nil, nil, :destroy, :delete_all, :nullify) }
      add(parent, :has_many, "chosen_#{child.table}", child, options.merge(way_back(parent, key)),
          key:, scope: scope(child))
    end

    def polymorphic_key(child, name, targets, required)
      Key.new(name:, targets:, polymorphic: true, null: !required || @dice.chance(60), required:)
         .tap { |key| child.keys << key }
    end

    def polymorphic(child, targets)
      key = polymorphic_key(child, 'subject', targets, @dice.chance(60))
      options = { polymorphic: true, optional: (true unless key.required) }
      association = add(child, :belongs_to, key.name, nil, options, key:)
      count(association, child) if @domain.has?(:counters) && @dice.chance(70)
      key.one_way = @dice.chance(20)
      targets.each { |target| inverse(target, child, key) } unless key.one_way
    end

    def delegate(entry)
      key = polymorphic_key(entry, 'entryable', @dice.several(@models - [entry], 2..2), true)
      add(entry, :delegated_type, key.name, nil, { types: key.targets.map(&:name) }, key:)
      key.targets.each { |target| inverse(target, entry, key, one: true) }
    end

    def tree(model)
      key = belongs_to(model, model, 'parent', required: false)
      options = { class_name: model.name, foreign_key: :parent_id, dependent: @dice.weighted(MANY) }
      add(model, :has_many, 'children', model, options, key:)
    end

    def join(left, right)
      return if [[left, right], [right, left]].any? { |from, to| from.association(to.table) }

      @domain.joins << [left, right].sort_by(&:table)
      add(left, :has_and_belongs_to_many, right.table, right)
      add(right, :has_and_belongs_to_many, left.table, left) if @dice.chance(70)
    end

    # A join table that is also a model's.
    def join_by(link)
      near, far = @dice.several(link.plain_keys.reject { |key| key.target == link }, 2..2)
      return if far.nil? || link.subclasses.any? || link.natural?

      add(near.target, :has_and_belongs_to_many, "joined_#{far.target.table}", far.target,
          { class_name: far.target.name, join_table: link.table.to_sym, foreign_key: near.column.to_sym,
            association_foreign_key: far.column.to_sym })
    end

    def through(model)
      direct = ->(from) { from.associations.select { |each| each.key && each.target && each.target != from } }
      paths = direct[model].flat_map { |first| direct[first.target].map { |second| [first, second] } }
      first, second = @dice.pick(paths.reject { |_, last| last.target == model })
      return unless first

      many = first.many? || second.many?
      writable = first.many? && second.macro == :belongs_to
      options = { through: first.name.to_sym, source: second.name.to_sym,
                  dependent: (@dice.one_of(nil, nil, :destroy, :delete_all) if writable) }
      add(model, many ? :has_many : :has_one, "linked_#{many ? second.target.table : second.target.singular}",
          second.target, options, middle: first.target, read_only: !writable)
    end

    # To the rows of one type, by a polymorphic key.
    def through_subject(link)
      key = link.keys.find { |each| each.name == 'subject' } or return
      far = @dice.pick(key.targets)
      near = @dice.pick(@models.first(link.rank) - [far]) or return
      owner = belongs_to(link, near, 'holder')
      held = add(near, :has_many, "held_#{link.table}", link, { class_name: link.name, **way_back(near, owner) },
                 key: owner)
      add(near, :has_many, "typed_#{far.table}", far,
          { through: held.name.to_sym, source: :subject, source_type: far.name }, middle: link)
      flag = @dice.pick(key.targets.map { |each| each.columns_of(:boolean).map(&:name) }.inject(:&))
      scopes = ["-> { where(#{flag}: true) }", "-> { unscope(where: :#{flag}) }", nil]
      link.association(key.name).scope = @dice.pick(scopes) if flag
    end

    # A parent that is destroyed with its child must not come back to destroy that child's kind.
    def upward_dependent(model, key)
      cyclic = key.targets.any? { |target| destroys?(target, model) }
      choices = cyclic ? [:delete] : %i[destroy destroy delete]
      model.association(key.name).options[:dependent] = @dice.pick(choices) unless cyclic && @dice.chance(70)
    end

    def destroys?(from, to, seen = [])
      return true if from == to
      return false if seen.include?(from)

      from.associations.select { |each| each.options[:dependent] == :destroy }.any? do |association|
        targets = association.target ? [association.target] : association.key.targets
        targets.any? { |target| destroys?(target, to, seen << from) }
      end
    end
  end
end
