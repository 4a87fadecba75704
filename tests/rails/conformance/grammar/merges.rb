# frozen_string_literal: true

module Conformance
  # Query methods that take an earlier condition off, or put another in its place.
  module Merges
    # A column or a key, and the model whose table has it. `is_built_from` says that a record may take its value.
    Subject = Struct.new(:model, :part, :is_built_from) do
      def name = part.is_a?(Key) ? part.column : part.name
    end

    # For an association's scope, which is merged over its model's default scope.
    def overriding_scope(model)
      subject = Subject.new(model, pick(model.columns_of(:boolean)) || pick(model.columns), true)
      weighted(condition_on(model, subject) => 4, "unscope(where: :#{subject.name})" => 1,
               "rewhere(#{pair_on(model, subject)})" => 1, 'readonly' => 1)
    end

    private

    def write_merged
      owner, association = merged_source
      model = association&.target || any_model
      start = association ? proxy_of(owner, association).code : model.name
      joined = association&.middle
      link = pick(model.associations.select { |each| each.key && each.target && each.target != model })
      if link && (association.nil? || association.key) && chance(35)
        start = "#{start}.#{chance(80) ? 'joins' : 'where.missing'}(:#{link.name})"
        joined = link.target
      end
      creates = @scope.free? && !association&.read_only && chance(12)
      subject = subject_in(joined && chance(60) ? joined : model, creates)
      rows = [start, *overriding(subject, model, joined, association, owner)].join('.')
      return "#{rows}.create(#{pairs(initial(model, given: association&.key))})" if creates

      chance(30) ? "#{rows}.each(&:delete)" : "#{rows}.#{relation_message(model)}"
    end

    def merged_source
      return if chance(20)

      all = @domain.models.flat_map { |model| model.associations.select(&:many?).map { |each| [model, each] } }
      model, association = (pick(all.reject { |_, each| each.key }) if chance(65)) || pick(all)
      owner = model && record(model)
      [owner, association] if owner && !owner.nullable
    end

    def subject_in(model, is_built_from)
      part = pick(model.columns_of(:boolean, :enum) + model.plain_keys) || pick(model.columns)
      Subject.new(model, part, is_built_from)
    end

    def overriding(subject, model, joined, association, owner)
      from = joined && chance(50) ? joined : model
      earlier = condition_on(model, subject) if chance(70)
      later = attempt(unscope: 4, rewhere: 3, merge: 10, forced: 1, carried: 3, block: 1, all: 2, limit: 1,
                      hash: 1, nested: 3, readonly: 2, proxy: association ? 3 : 0) do |form|
        case form
        when :unscope then unscoping(subject, association, owner)
        when :rewhere then "rewhere(#{pair_on(model, subject)})"
        when :merge then "merge(#{from.name}.#{condition_on(from, subject)})"
        when :nested then "merge(#{model.name}.merge(#{from.name}.#{condition_on(from, subject)}))"
        when :forced then "merge(#{from.name}.#{condition_on(from, subject)}, rewhere: true)"
        when :carried then "merge(#{from.name}.#{one_of(unscoping(subject), "rewhere(#{pair_on(from, subject)})")})"
        when :block then "merge(-> { rewhere(#{within(Scope.of) { pair_on(model, subject) }}) })"
        when :hash then "merge(where: { #{pair_on(model, subject)} })"
        when :all then "#{one_of('unscope', 'except')}(:where)" if model.subclasses.empty?
        when :limit then "limit(1).merge(#{from.name}.limit(3))"
        when :readonly then one_of('readonly', "merge(#{from.name}.readonly)", 'readonly.unscope(:readonly)',
                                   "readonly.merge(#{from.name}.readonly(false))")
        when :proxy then other_record(owner.model).then { |it| "merge(#{it}.#{association.name})" unless it.nullable }
        end
      end
      [earlier, later].compact
    end

    def unscoping(subject, association = nil, owner = nil)
      return "unscope(where: :#{owner.model.singular}_id)" if association && chance(25)

      "unscope(where: #{chance(50) ? ":#{subject.name}" : "{ #{subject.model.table}: :#{subject.name} }"})"
    end

    def condition_on(model, subject)
      where = -> { "where(#{pair_on(model, subject)})" }
      # A new record is assumed to take no value from Arel.
      arel = subject.is_built_from ? 'not_in' : 'in'
      case weighted(equal: 8, other: 2, arel: 2, either: 2, inverted: ActiveRecord::VERSION::MAJOR >= 7 ? 1 : 0)
      when :equal then where.call
      when :other then "where.not(#{pair_on(model, subject)})"
      when :arel then "where(#{subject.model.name}.arel_table[:#{subject.name}].#{arel}([#{sought(subject)}]))"
      when :inverted then "#{one_of(where.call, "where.not(#{pair_on(model, subject)})")}.invert_where"
      when :either then "all.then { |rows| rows.#{where.call}.#{one_of('or', 'and')}(rows.#{where.call}) }"
      end
    end

    def pair_on(model, subject)
      value = chance(20) ? "[#{sought(subject)}, #{one_of('nil', sought(subject))}]" : sought(subject)
      return "#{subject.name}: #{value}" if subject.model == model && chance(85)

      table = subject.model.table
      chance(80) ? "#{table}: { #{subject.name}: #{value} }" : %("#{table}.#{subject.name}" => #{value})
    end

    # A joined table's enum takes only what is stored.
    def sought(subject)
      part = subject.part
      return id_of(part.target) || 'nil' if part.is_a?(Key)

      part.type == :enum ? part.stored(pick(LABELS)).inspect : literal(part.type)
    end
  end
end
