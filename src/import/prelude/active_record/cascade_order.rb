# Whether it shows that a cascade goes table by table, and not row by row.
module ActiveRecord
  class CascadeOrder
    # Rows that go from a table, and the keys to them that have been seen to first.
    Removal = Struct.new(:table, :cleared, :is_bare)

    #: (Class, Array[Reflection]) -> void
    def initialize(model, steps)
      @model = model
      @steps = steps.uniq
      @nullifying, removing = @steps.partition { |step| step.options[:dependent] == :nullify }
      destroying, deleting = removing.partition { |step| Cascade.destroys?(step) }
      @destroyed = [model, *destroying.map(&:klass)].uniq
      firsts = @destroyed.map { |each| Removal.new(each.table_name, cleared_by(each), false) } +
               deleting.map { |step| Removal.new(step.klass.table_name, [], true) }
      @statements = firsts.map { |removal| swept(removal, []) }
    end

    #: () -> bool
    def shows? = failures.size > 1 || may_outrun? || may_unblock? || may_rescope?

    # For each way to fail, the constraints or the model behind it. Of two, the order of the rows decides which is met.
    #: () -> Array[untyped]
    def failures = @failures ||= ways_to_fail

    private

    #: () -> Array[untyped]
    def ways_to_fail
      refused = @nullifying.map do |step|
        step.nullified.keys.map { |name| [step.klass.table_name, name] }.select { |key| Coexec.may_refuse_null?(*key) }
      end
      blocked = @statements.map { |removals| removals.flat_map { |each| blocking(each) } }
      (blocked.uniq + refused.uniq).reject(&:empty?) + @destroyed.reject { |each| Cascade.quiet?(each) }
    end

    # Whether one row's cascade may delete a row before that has had the turn for its own.
    #: () -> bool
    def may_outrun?
      bare = @statements.flatten.select(&:is_bare).map(&:table)
      @destroyed.any? { |each| !Cascade.dependents(each).empty? && bare.include?(each.table_name) }
    end

    # Whether one row's cascade may take away what would have stopped another's.
    #: () -> bool
    def may_unblock?
      removals = @statements.flatten
      swept = @statements.flat_map { |each| each.drop(1) }.map(&:table)
      removals.flat_map { |each| blocking(each) }.any? do |key|
        key[0] == @model.table_name || swept.include?(key[0]) ||
          @steps.any? { |step| step.klass.table_name == key[0] && may_clear?(step, key) }
      end
    end

    # Whether a step can get rid of a key that it doesn't go by.
    #: (Reflection, Array[String]) -> bool
    def may_clear?(step, key) = key_of(step) != key && !@nullifying.include?(step)

    # Whether one row's cascade may change what a scope of another's finds. One with more than
    # keywords may read any table.
    #: () -> bool
    def may_rescope?
      @steps.reject { |step| Cascade.takes_all?(step) }.any? do |step|
        !Cascade.takes_all?(step, :where, :not) ||
          @nullifying.any? { |other| other != step && other.klass.table_name == step.klass.table_name }
      end
    end

    #: (Class) -> Array[Array[String]]
    def cleared_by(model)
      whole = Cascade.dependents(model).select { |step| Cascade.takes_all?(step) && step.klass.base_class? }
      whole.select { |step| !step.has_one? || Coexec.unique?(*key_of(step)) }.map { |step| key_of(step) }
    end

    # It, and those that the database goes on to.
    #: (Removal, Array[Removal]) -> Array[Removal]
    def swept(removal, found)
      found << removal
      (Coexec.keys_to(removal.table, :cascade) - removal.cleared).each do |table, _|
        swept(Removal.new(table, [], true), found) if found.none? { |each| each.is_bare && each.table == table }
      end
      found
    end

    #: (Removal) -> Array[Array[String]]
    def blocking(removal) = Coexec.keys_to(removal.table, :restrict) - removal.cleared

    #: (Reflection) -> Array[String]
    def key_of(step) = [step.klass.table_name, step.foreign_key]
  end
end
