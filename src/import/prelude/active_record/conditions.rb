# What narrows a relation. Each says which of some rows it keeps.
module ActiveRecord
  module Conditions
    class Condition
      def keep(model, rows) = Coexec.filter(rows) { |row| holds?(model, row) }
      def without(_columns) = self
      def attributes = {}

      # The same, and the lists that a column must be in.
      #: () -> Hash[String, untyped]
      def equalities = attributes

      # The values that it asks of a joined table's columns.
      #: (String) -> Hash[String, untyped]
      def pairs_for(_table) = {}

      # Those by which it may be taken off, or take another's place. Another table's has that table's name before
      # a dot, and `:unknown` may be any.
      #: () -> Array[String | Symbol]
      def columns = []

      # Those on which it surely takes the place of an earlier condition.
      #: () -> Array[String]
      def prevailing = []

      # Whether it leads from an association's owner to its rows. The association's scope adds to it.
      #: () -> bool
      def path? = false

      # Whether it keeps a join from giving a row more than once.
      #: () -> bool
      def guard? = false

      # What is left of it once conditions on some columns are merged in.
      #: (Array[String]) -> Condition?
      def overridden(names) = without(names)

      # What is left of it once some parts of the query are taken away.
      #: (Array[Symbol]) -> Condition?
      def dropping(parts) = (self unless parts.include?(:where))

      # Whether it may be about a joined table with one of some names. Nil stands for any name.
      #: (Array[String]?, bool) -> bool
      def reaches?(_names, _is_joined) = false
    end

    # Anything that isn't followed. It may keep every row, so it need never be taken away.
    class Unknown < Condition
      #: (Array[Symbol]) -> Condition
      def dropping(_parts) = self

      #: (Array[String]?, bool) -> bool
      def reaches?(_names, is_joined) = is_joined

      def keep(_model, rows) = Coexec.subset(rows)
      def holds?(*) = Coexec.maybe
    end

    # Conditions that may have been taken off. A new record may still take their values.
    class Doubtful < Unknown
      #: (*Condition) -> void
      def initialize(*conditions)
        @conditions = conditions
      end

      def columns = @conditions.flat_map(&:columns)
      def attributes = __some(&:attributes)
      def equalities = __some(&:equalities)
      def pairs_for(table) = __some { |each| each.pairs_for(table) }

      #: () { (Condition) -> Hash[String, untyped] } -> Hash[String, untyped]
      def __some = @conditions.inject({}) { |all, each| all.merge(yield(each)) }.select { Coexec.maybe }
    end

    # Arel, a value from outside the application, or the conditions of a joined table's relation.
    class Opaque < Unknown
      attr_reader :columns

      #: (?Array[String | Symbol]) -> void
      def initialize(columns = [:unknown])
        @columns = columns
      end
    end

    # A part of the request, whose pairs a new record takes.
    class Requested < Opaque
      #: (Coexec::Param) -> void
      def initialize(given)
        super()
        @given = given
      end

      #: () -> Hash[untyped, untyped]
      def attributes = @given.__pairs
    end

    # Rows that are worked out when the query runs.
    class Among < Condition
      def initialize(&rows)
        @rows = rows
      end

      def keep(_model, rows) = Coexec.intersection(rows, @rows.call)
      def holds?(_model, row) = Coexec.some?(Coexec.intersection(row, @rows.call))
    end

    # What `none` adds. Once it is taken off, most methods still find nothing, but a subquery finds every row.
    class Nothing < Among
      def initialize = super { Coexec.no_rows }

      #: (Array[Symbol]) -> Condition
      def dropping(parts) = parts.include?(:where) ? Unknown.new : self
    end

    # The rows that an association's key leads to.
    class Keyed < Among
      attr_reader :columns

      #: (Array[String]) { () -> untyped } -> void
      def initialize(columns, &rows)
        super(&rows)
        @columns = columns
      end

      def path? = true
      def prevailing = @columns

      #: (Array[String]) -> Condition?
      def without(names)
        left = @columns - names
        left.size == @columns.size ? self : (Unknown.new unless left.empty?)
      end
    end

    # A condition on a joined table. Without it the join is left, which may keep any rows.
    module OnJoin
      #: (Array[String]) -> Condition
      def without(names) = columns.any? { |name| Conditions.named?(name, names) } ? Unknown.new : self

      #: (Array[Symbol]) -> Condition
      def dropping(parts) = parts.include?(:where) ? Unknown.new : self
    end

    # The rows that a join table links to an owner.
    class InJoinTable < Keyed
      include OnJoin

      def prevailing = []
      def guard? = true
    end

    # The rows at the far end of a join. What the tables on the way must satisfy is in the query's own `where`.
    class Through < Among
      include OnJoin

      # The block gives the rows for a relation of the middle table, and for the calls that are due on each
      # condition of the last. `named` gives the columns for such a relation.
      #: (Relation, Proc, ?Array[[Symbol, Array[String]]]) { (Relation, Array[untyped]) -> untyped } -> void
      def initialize(middle, named, cuts = [], &follow)
        super() { follow.call(middle, cuts) }
        @middle = middle
        @named = named
        @cuts = cuts
        @follow = follow
      end

      def path? = true
      def columns = @named.call(@middle)
      def pairs_for(table) = table == @middle.table_name ? @middle.where_values_hash : @middle.__asked_of(table)

      #: (Array[String]) -> Condition
      def without(names)
        others = names.select { |name| name.include?(".") }
        own = others.map { |name| name.delete_prefix("*.").delete_prefix("#{@middle.table_name}.") }
        middle = others.empty? ? @middle : @middle.__unscope(others | own)
        Through.new(middle, @named, @cuts + [[:without, names]], &@follow)
      end

      #: (Array[String]) -> Condition
      def overridden(names) = Through.new(@middle, @named, @cuts + [[:overridden, names]], &@follow)
    end

    class Except < Condition
      def initialize(rows)
        @rows = rows
      end

      def keep(_model, rows) = Coexec.difference(rows, @rows)
      def holds?(model, row) = Coexec.some?(keep(model, row))
    end

    # An inner join.
    class Joined < Condition
      #: (Symbol) -> void
      def initialize(name)
        @name = name
      end

      def holds?(model, row) = Coexec.record(model, row).association(@name).scope.exists?

      #: (Array[Symbol]) -> Condition?
      def dropping(parts) = (self unless parts.include?(:joins))
    end

    # An outer join that finds nothing.
    class Missing < Condition
      include OnJoin

      #: (Class, Symbol) -> void
      def initialize(model, name)
        @model = model
        @name = name
      end

      def guard? = true
      def holds?(model, row) = !Coexec.record(model, row).association(@name).scope.exists?

      #: () -> Array[String]
      def columns
        target = @model.reflect_on_association(@name)&.klass
        target ? ["#{target.table_name}.#{target.primary_key}"] : []
      end
    end

    # Columns that have given values.
    class Pairs < Condition
      def initialize(pairs)
        @pairs = pairs
      end

      #: () -> Array[String | Symbol]
      def columns
        @pairs.flat_map do |name, value|
          next [:unknown] unless Coexec.known?(name)
          next [name] if Coexec.data?(value) || !value.is_a?(Hash)

          value.keys.map { |inner| Coexec.known?(inner) ? "#{name}.#{inner}" : :unknown }
        end
      end

      #: () -> Array[String]
      def prevailing = @pairs.keys.select { |name| Coexec.known?(name) && !name.include?(".") && !compound?(name) }

      def without(columns) = self.class.new(@pairs.except(*columns))

      def pairs_for(table)
        dotted = @pairs.select { |name, _| Coexec.known?(name) && name.start_with?("#{table}.") }
        nested = @pairs[table].is_a?(Hash) ? @pairs[table].stringify_keys : {}
        dotted.transform_keys { |name| name.delete_prefix("#{table}.") }.merge(nested)
      end

      # Before Rails 7 only an equality gives way, and only to an equality.
      #: (Array[String]) -> Condition?
      def overridden(names)
        Coexec.rails_version < 70 && names.any? { |name| compound?(name) } ? Doubtful.new(self) : super
      end

      # Whether a column's value may make more of it than one comparison.
      #: (String) -> bool
      def compound?(name)
        value = @pairs[name]
        return false if Coexec.data?(value) || !value.is_a?(Enumerable) || value.is_a?(Relation)
        return true if value.is_a?(Range) || value.is_a?(Hash)

        value.size > 1 && value.any? { |each| each.nil? || each.is_a?(Range) }
      end

      #: (Array[String]?, bool) -> bool
      def reaches?(names, _is_joined)
        @pairs.any? do |name, value|
          Coexec.known?(name) && (name.include?(".") || (!Coexec.data?(value) && value.is_a?(Hash))) &&
            (names.nil? || names.include?(name.split(".").first))
        end
      end

      # A list of one value is an equality too.
      #: () -> Hash[String, untyped]
      def attributes
        all = {}
        @pairs.each do |name, value|
          next if Coexec.known?(name) && name.include?(".")

          if value.is_a?(Enumerable) && !Coexec.data?(value)
            next unless value.is_a?(Array) && value.size == 1

            value = value.first
          end
          all[name] = value.is_a?(Base) ? value.id : value
        end
        all
      end

      #: () -> Hash[String, untyped]
      def equalities
        lists = @pairs.select do |name, value|
          Coexec.known?(name) && !name.include?(".") && value.is_a?(Array) && !Coexec.data?(value) && !compound?(name)
        end
        lists.merge(attributes)
      end

      def values
        @pairs.transform_values do |value|
          if value.is_a?(Relation)
            value.__subquery
          elsif value.is_a?(Set)
            value.to_a
          else
            value
          end
        end
      end

      def keep(model, rows) = values.then { |own| Coexec.filter(rows) { |row| test(model, row, own) } }
      def holds?(model, row) = test(model, row, values)
      def test(model, row, pairs) = Coexec.matches?(model, row, pairs)
    end

    # NULL is neither equal to a value nor different from it.
    class Denied < Pairs
      def pairs_for(_table) = {}
      def attributes = {}
      def equalities = {}
      def affirmed = Pairs.new(@pairs)

      # One about several columns is about none of them alone.
      #: () -> Array[String | Symbol]
      def columns = @pairs.size == 1 ? super : []

      #: () -> Array[String]
      def prevailing = @pairs.size == 1 && Coexec.rails_version >= 70 ? super : []

      #: (Array[String]) -> Condition?
      def without(names)
        return self unless columns.intersect?(names)

        Unknown.new if compound?(@pairs.keys[0])
      end

      #: (Array[String]) -> Condition?
      def overridden(names) = Coexec.rails_version < 70 ? self : without(names)

      def test(model, row, pairs)
        if pairs.size == 2 && pairs.keys[1] == "#{pairs.keys[0].delete_suffix('_id')}_type"
          return !Coexec.matches?(model, row, pairs) && !Coexec.matches?(model, row, { pairs.keys[0] => nil })
        end

        pairs.any? do |name, value|
          is_about_null = value.nil? || (value.is_a?(Array) && !Coexec.data?(value) &&
                                         (value.empty? || !value.__known?) && (value.empty? || Coexec.maybe))
          !Coexec.matches?(model, row, { name => value }) &&
            (is_about_null || !Coexec.matches?(model, row, { name => nil })) &&
            !__spoilt?(model, name, value)
        end
      end

      # A subquery that gives a NULL rules every row out. In some versions, so does a value that is cast to NULL.
      #: (Class, String, untyped) -> bool
      def __spoilt?(model, name, value)
        return !!value.instance_variable_get(:@has_null) unless Coexec.data?(value) || value.is_a?(String)

        !value.nil? && Coexec.cast(model, name, value).nil? && Coexec.maybe
      end
    end

    class Sql < Condition
      def initialize(text, binds, is_denied)
        @text = text
        @binds = binds
        @is_denied = is_denied
      end

      #: (Array[String]?, bool) -> bool
      def reaches?(names, is_joined)
        is_joined && (names.nil? || !Coexec.known?(@text) || names.any? { |name| @text.include?(name) })
      end

      def holds?(model, row)
        binds = @binds.map do |value|
          if value.is_a?(Relation)
            value.__subquery
          elsif value.is_a?(Hash)
            value.symbolize_keys
          else
            value
          end
        end
        Coexec.sql_matches?(model, row, @text, binds, @is_denied)
      end
    end

    class Either < Condition
      def initialize(*sides)
        @sides = sides
      end

      #: (Array[Symbol]) -> Condition
      def dropping(parts) = Either.new(*@sides.map { |all| all.filter_map { |each| each.dropping(parts) } })

      # Rails takes out what both sides have in common, and that can be removed by its column.
      #: (Array[String]) -> Condition
      def without(names)
        present = @sides.flatten.flat_map(&:columns).grep(String)
        present.any? { |name| Conditions.named?(name, names) } ? Doubtful.new(self) : self
      end

      #: (Array[String]?, bool) -> bool
      def reaches?(names, is_joined) = @sides.flatten.any? { |each| each.reaches?(names, is_joined) }

      def attributes = __common(&:attributes)
      def equalities = __common(&:equalities)

      #: () { (Condition) -> Hash[String, untyped] } -> Hash[String, untyped]
      def __common
        left, right = @sides.map { |all| all.inject({}) { |pairs, each| pairs.merge(yield(each)) } }
        left.select { |name, value| right.key?(name) && right[name] == value }
      end

      #: () -> Array[String | Symbol]
      def columns
        left, right = @sides.map { |all| all.flat_map(&:columns) }
        (left & right) | (left.include?(:unknown) ? right : []) | (right.include?(:unknown) ? left : [])
      end

      def keep(model, rows)
        @sides.map { |all| all.inject(rows) { |left, each| each.keep(model, left) } }
              .inject { |a, b| Coexec.union(a, b) }
      end

      def holds?(model, row) = @sides.any? { |all| all.all? { |each| each.holds?(model, row) } }
    end

    #: (String, Array[String]) -> bool
    def self.named?(column, names) = names.include?(column) || names.include?("*.#{column.split('.').last}")

    def self.from(model, given, binds, is_denied)
      return [] if given.nil? || (!Coexec.data?(given) && given.blank?)
      return from(model, given[0], given.drop(1), is_denied) if given.is_a?(Array) && !Coexec.data?(given)
      return [Sql.new(given.text, given.binds + binds, is_denied)] if given.is_a?(Coexec::Statement)
      return [Sql.new(given, binds, is_denied)] if given.is_a?(String) && !Coexec.opaque?(given)
      return [Requested.new(given)] if !is_denied && Coexec.surely?(given.is_a?(Coexec::Param))
      return [Opaque.new] if Coexec.data?(given) || !given.is_a?(Hash)

      pairs = {}
      given.each { |name, value| __expand(model, name.to_s, value, pairs) }
      [(is_denied ? Denied : Pairs).new(pairs)]
    end

    def self.__expand(model, name, value, pairs)
      return pairs[name] = value unless Coexec.known?(name)

      name = model.__column_for(name.delete_prefix("#{model.table_name}."))
      if name == model.table_name && value.is_a?(Hash)
        return value.each { |own, inner| __expand(model, own.to_s, inner, pairs) }
      end

      reflection = model.reflect_on_association(name)
      return pairs[name] = model.normalize_value_for(name, value) unless reflection&.belongs_to? && !value.is_a?(Hash)

      pairs[reflection.foreign_key] = value
      return unless reflection.polymorphic? && !value.nil?

      sample = value.is_a?(Array) ? Coexec.any_of(value) : value
      pairs[reflection.foreign_type] =
        if sample.is_a?(Relation)
          sample.klass.polymorphic_name
        elsif sample.is_a?(Base)
          sample.class.polymorphic_name
        else
          Coexec.unknown
        end
    end
  end
end
