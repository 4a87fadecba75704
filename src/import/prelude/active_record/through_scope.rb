# The query of a `through` association, for its reflection.
module ActiveRecord
  module ThroughScope
    # The target's default scope is not its source's to apply, as a query may yet take it off.
    def __through_scope(rows, owner, middle = nil, is_source: false)
      source = source_reflection
      model = klass
      middle ||= through_reflection.scope_of_rows(rows, owner)
      among = Conditions::Through.new(middle, ->(way) { __columns_on(way, owner) }) do |way, cuts|
        __beyond(__joinable(way.__rows), owner, cuts) || Coexec.subset(Coexec.rows(model))
      end
      relation = (is_source ? model.unscoped : __through_default(owner)).__with(among)
      relation = __reached_from_the_way(relation, owner)
      # A record that is built from it gets what its source's scope asks for.
      relation = relation.create_with(source.scoped(model.unscoped, owner).__attributes) if source.scope
      scoped(relation, owner).__setting(:@repeats, true)
    end

    # What the scope of one association on the way takes off, it may take off every table's conditions.
    #: (Relation, Base?) -> Relation
    def __reached_from_the_way(relation, owner)
      parts = [through_reflection, source_reflection].flat_map { |each| each.__unscoped_for(klass.table_name, owner) }
      return relation if parts.empty?

      names = parts.include?(:where) ? [:unknown] : parts
      relation.__holding(relation.__loosened(relation.__conditions, names))
    end

    # What its scope takes off, and those on its way, as a relation of a table names that.
    #: (String, Base?) -> Array[String | Symbol]
    def __unscoped_for(table, owner)
      own = scoped(klass.unscoped, owner) if may_take_off?
      parts = own&.__unscoped&.map { |part| own.__seen_from(table, part) } || []
      return parts unless through_reflection? && source_reflection

      parts + through_reflection.__unscoped_for(table, owner) + source_reflection.__unscoped_for(table, owner)
    end

    # The columns that have a condition from the way to the middle table, or from the source.
    #: (Relation, Base?) -> Array[String | Symbol]
    def __columns_on(way, owner)
      source = source_reflection
      names = way.__columns_of(way.__conditions, klass.table_name)
      return names if source.polymorphic?

      beyond = source.scope_of_rows(Coexec.no_rows, owner, false, is_source: true)
      names + (beyond.__columns_of(beyond.__conditions, klass.table_name) - source.__join_keys)
    end

    # The rows that the source leads to. Its key is in the join, where no cut reaches.
    #: (untyped, Base?, Array[[Symbol, Array[String]]]) -> untyped
    def __beyond(rows, owner, cuts)
      source = source_reflection
      if source.polymorphic?
        found = Coexec.follow(source.active_record, source.foreign_key, rows)
        return found && source.narrowed? ? Coexec.subset(found) : found
      end

      cuts.inject(source.scope_of_rows(rows, owner, false, is_source: true)) do |relation, (how, names)|
        cut = names - source.__join_keys
        relation.__setting(:@__conditions, relation.__conditions.filter_map { |each| each.send(how, cut) })
      end.__unlimited_rows
    end

    # The columns by which its owner is joined, under each name that a query may have for them.
    #: () -> Array[String]
    def __join_keys
      return through_reflection.__join_keys.select { |name| name.include?(".") } if through_reflection?
      return [*__link, "*.#{foreign_key}"] if macro == :has_and_belongs_to_many

      __keys_in(klass).flat_map { |name| [name, "*.#{name}", "#{klass.table_name}.#{name}"] }
    end

    # The target's default scope gives way to its source's scope, and then to its own.
    #: (Base?) -> Relation
    def __through_default(owner)
      source = source_reflection
      return klass.default_scoped if klass.__default_scopes.empty?

      relation = source.through_reflection? ? source.__through_default(owner) : klass.default_scoped
      return relation unless source.scope

      klass.default_scoped.__setting(:@__conditions, source.scoped(relation, owner).__conditions)
    end

    # A key may name a row that is gone, which a join doesn't find.
    def __joinable(rows) = !through_reflection.belongs_to? || Coexec.some?(rows) ? rows : Coexec.no_rows
  end
end
