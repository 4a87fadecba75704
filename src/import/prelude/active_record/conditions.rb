# What narrows a relation. Each says which of some rows it keeps.
module ActiveRecord
  module Conditions
    class Condition
      def keep(model, rows) = Coexec.filter(rows) { |row| holds?(model, row) }
      def without(_columns) = self
      def columns = []
      def attributes = {}
      def pairs_for(_table) = {}

      #: () -> Hash[String, untyped]
      def equalities = {}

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

    # A part of the request, whose pairs a new record takes.
    class Requested < Unknown
      #: (Coexec::Param) -> void
      def initialize(given)
        @given = given
      end

      #: () -> Hash[untyped, untyped]
      def attributes = @given.__pairs
    end

    # Rows that are worked out when the query runs.
    class Among < Condition
      attr_reader :attributes

      def initialize(attributes = {}, &rows)
        @attributes = attributes
        @rows = rows
      end

      def columns = @attributes.keys
      def without(columns) = (self unless self.columns.intersect?(columns))
      def keep(_model, rows) = Coexec.intersection(rows, @rows.call)
      def holds?(_model, row) = Coexec.some?(Coexec.intersection(row, @rows.call))
    end

    # The rows that an association's key leads to.
    class Keyed < Among
      attr_reader :columns

      #: (Array[String]) { () -> untyped } -> void
      def initialize(columns, &rows)
        super({}, &rows)
        @columns = columns
      end

      #: (Array[String]) -> Condition?
      def without(names)
        left = @columns - names
        left.size == @columns.size ? self : (Unknown.new unless left.empty?)
      end
    end

    # The rows at the far end of a join. What the tables on the way must satisfy is in the query's own `where`.
    class Through < Among
      # The block gives the rows for a relation of the middle table, and for the calls that are due on each
      # condition of the last.
      #: (Relation, ?Array[[Symbol, Array[String]]]) { (Relation, Array[[Symbol, Array[String]]]) -> untyped } -> void
      def initialize(middle, cuts = [], &follow)
        super() { follow.call(middle, cuts) }
        @middle = middle
        @cuts = cuts
        @follow = follow
      end

      #: (Array[String]) -> Condition
      def without(names)
        others = names.select { |name| name.include?(".") }
        own = others.map { |name| name.delete_prefix("*.").delete_prefix("#{@middle.table_name}.") }
        Through.new(others.empty? ? @middle : @middle.__unscope(others | own), @cuts + [[:without, names]], &@follow)
      end

      #: (Array[String]) -> Condition
      def overridden(names) = Through.new(@middle, @cuts + [[:overridden, names]], &@follow)
    end

    class Except < Condition
      def initialize(rows)
        @rows = rows
      end

      def keep(_model, rows) = Coexec.difference(rows, @rows)
      def holds?(model, row) = Coexec.some?(keep(model, row))
    end

    class Test < Condition
      def initialize(&test)
        @test = test
      end

      def holds?(model, row) = @test.call(model, row)
    end

    # An inner join.
    class Joined < Test
      #: (Array[Symbol]) -> Condition?
      def dropping(parts) = (self unless parts.include?(:joins))
    end

    # Columns that have given values.
    class Pairs < Condition
      def initialize(pairs)
        @pairs = pairs
      end

      #: () -> Hash[String, untyped]
      def equalities = @pairs

      def columns = @pairs.keys
      def pairs_for(table) = @pairs[table].is_a?(Hash) ? @pairs[table].stringify_keys : {}
      def without(columns) = self.class.new(@pairs.except(*columns))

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
            next unless value.is_a?(Array) && value.__known? && value.size == 1

            value = value[0]
          end
          all[name] = value.is_a?(Base) ? value.id : value
        end
        all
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
      alias equalities attributes

      # One about several columns is about none of them alone.
      #: () -> Array[String]
      def columns = @pairs.size == 1 ? @pairs.keys : []

      #: (Array[String]) -> Condition?
      def without(names) = (self unless columns.intersect?(names))

      #: (Array[String]) -> Condition?
      def overridden(names) = Coexec.rails_version < 70 ? self : super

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
      def without(names) = @sides.flatten.any? { |each| each.columns.intersect?(names) } ? Unknown.new : self

      #: (Array[String]?, bool) -> bool
      def reaches?(names, is_joined) = @sides.flatten.any? { |each| each.reaches?(names, is_joined) }

      #: () -> Hash[String, untyped]
      def attributes = __common(:attributes)

      #: () -> Array[String]
      def columns = __common(:equalities).keys

      #: (Symbol) -> Hash[String, untyped]
      def __common(kind)
        left, right = @sides.map { |all| all.inject({}) { |pairs, each| pairs.merge(each.send(kind)) } }
        left.select { |name, value| right.key?(name) && right[name] == value }
      end

      def keep(model, rows)
        @sides.map { |all| all.inject(rows) { |left, each| each.keep(model, left) } }
              .inject { |a, b| Coexec.union(a, b) }
      end

      def holds?(model, row) = @sides.any? { |all| all.all? { |each| each.holds?(model, row) } }
    end

    def self.from(model, given, binds, is_denied)
      return [] if given.nil? || (!Coexec.data?(given) && given.blank?)
      return from(model, given[0], given.drop(1), is_denied) if given.is_a?(Array) && !Coexec.data?(given)
      return [Sql.new(given.text, given.binds + binds, is_denied)] if given.is_a?(Coexec::Statement)
      return [Sql.new(given, binds, is_denied)] if given.is_a?(String) && !Coexec.opaque?(given)
      return [Requested.new(given)] if !is_denied && Coexec.surely?(given.is_a?(Coexec::Param))
      return [Unknown.new] if Coexec.data?(given) || !given.is_a?(Hash)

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
