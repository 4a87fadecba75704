# Destroying many rows at once, table by table, where that is the same as one by one: no code of
# the application runs, nothing can refuse, and the order makes no difference.
#
# A tree has to be destroyed so, as it may have any depth. Its leaves may have callbacks that only read.
module ActiveRecord
  module Cascade
    def self.plain?(model) = model.instance_variable_get(:@__is_plain) == true
    def self.may_refuse?(model) = __outward(model).any? { |step| destroys?(step) && !plain?(step.klass) }

    #: (Class) -> void
    def self.survey(model)
      steps = []
      order = CascadeOrder.new(model, steps) if __steps(model, steps, true)
      return if !order || order.shows?

      model.instance_variable_set(:@__may_fail, !order.failures.empty?)
      model.instance_variable_set(:@__is_plain, true)
    end

    def self.dependents(model)
      model.__callbacks_for(:destroy).filter_map(&:association).select { |each| each.options[:dependent] }
    end

    def self.destroys?(step) = step.options[:dependent] == :destroy

    # The models that a destroy of this one goes on to.
    def self.__reach(model, found = [])
      known = model.instance_variable_get(:@__reach)
      return known if known && found.empty?

      dependents(model).each do |step|
        next if !destroys?(step) || !step.direct? || found.include?(step.klass)

        __reach(step.klass, found << step.klass)
      end
      found
    end

    # The model, and those whose destroy it leads to and comes back from.
    def self.__tree(model)
      model.instance_variable_get(:@__tree) ||
        ([model] | __reach(model).select { |each| __reach(each).include?(model) })
    end

    def self.__inward?(step, tree) = destroys?(step) && tree.include?(step.klass)
    def self.__outward(model) = __tree(model).then { |tree| __all(tree).reject { |step| __inward?(step, tree) } }
    def self.__all(tree) = tree.flat_map { |each| dependents(each) }

    def self.settle(model)
      model.instance_variable_set(:@__reach, __reach(model))
      model.instance_variable_set(:@__tree, __tree(model))
    end

    def self.__steps(model, steps, may_refuse)
      tree = __tree(model)
      return false unless tree.all? { |each| Coexec.known?(each.table_name) && quiet?(each) && __simple?(each) }

      inward, outward = __all(tree).partition { |step| __inward?(step, tree) }
      steps.concat(inward, outward)
      return false if inward.any? { |step| !takes_all?(step) || !step.klass.base_class? }

      outward.select { |step| destroys?(step) }.all? do |step|
        __steps(step.klass, steps, false) || (may_refuse && !inward.empty? && __leaf?(step.klass))
      end
    end

    # Whether its scopes only put the rows in order, apart from calls of the `spared` names with keywords.
    #: (Reflection, *Symbol) -> bool
    def self.takes_all?(step, *spared)
      [step.scope, *step.klass.__default_scopes].compact.all? do |scope|
        scope.is_a?(Proc) && (Coexec.calls_in(scope, *spared) - %i[order reorder sql]).empty?
      end
    end

    def self.__simple?(model)
      return false if [model, *model.descendants].any? { |each| each.__reflections.values.any?(&:join_model) }

      dependents(model).all? do |step|
        step.direct? && %i[destroy delete delete_all nullify].include?(step.options[:dependent]) &&
          model.reflect_on_association(step.name) == step &&
          !(step.has_one? && (step.scope || !step.klass.__default_scopes.empty?))
      end
    end

    def self.__leaf?(model)
      model.descendants.empty? && !model.__waits_for_destroy? && !Coexec.overrides?(model, :destroy) &&
        model.__callbacks_for(:destroy).all? do |each|
          !each.association && each.filter.is_a?(Proc) && !Coexec.can_write?(each.filter)
        end
    end

    def self.quiet?(model)
      [model, *model.descendants].all? do |each|
        own = each.__callbacks_for(:destroy)
        own == model.__callbacks_for(:destroy) &&
          own.all? { |callback| callback.association && callback.conditions.empty? } &&
          %i[destroy destroy! readonly?].none? { |name| Coexec.overrides?(each, name) } &&
          !each.__waits_for_destroy? &&
          each.__callbacks_for(:find).empty? && !each.has_attribute?("lock_version") &&
          each.__reflections.values.none?(&:affects_parent?) &&
          dependents(model).all? { |step| each.reflect_on_association(step.name) == step }
      end
    end

    def self.destroy_each(model, rows)
      return destroy(model, rows) unless __may_fail?(model)
      return destroy_together(model, rows) if Transaction.current

      # Each is a transaction of its own, so one that fails leaves those before it done.
      Coexec.each_row(rows) { |row| Transaction.run { destroy(model, row) } }
    end

    #: (Class) -> bool
    def self.__may_fail?(model) = model.instance_variable_get(:@__may_fail) == true

    # A failure leaves other rows done than it does in Rails, which shows if the transaction goes on.
    #: (Class, untyped) -> untyped
    def self.destroy_together(model, rows)
      Transaction.run { destroy(model, rows) }
    ensure
      Transaction.current&.__spoil if Coexec.leaving == :raised && __may_fail?(model)
    end

    def self.destroy(model, rows)
      tree = __tree(model)
      inward = __all(tree).select { |step| __inward?(step, tree) }
      Coexec.gap("a chain of `has_one`s that may have several rows") if inward.any? { |step| __may_share?(step) }
      keys = inward.flat_map { |step| [step.klass, step.foreign_key] }
      rows = Coexec.union(rows, Coexec.below(rows, *keys)) unless keys.empty?
      tree.each do |member|
        own = tree.size == 1 ? rows : Coexec.intersection(Coexec.rows(member), rows)
        Coexec.destroying(Coexec.record(member, own))
        Coexec.touch(member)
        Coexec.setting(member, :@__counted)&.each(&:recount)
        dependents(member).each { |step| Coexec.at(step.at) { __follow(step, own) } unless __inward?(step, tree) }
      end
      Coexec.delete(model, rows)
    end

    #: (Reflection) -> bool
    def self.__may_share?(step) = step.has_one? && Coexec.may_share?(step.klass, step.foreign_key, step.active_record)

    # Rails takes one row of a `has_one`, so any that has a sibling may be left.
    #: (Reflection, untyped) -> untyped
    def self.__passed_over(step, rows)
      return Coexec.no_rows unless __may_share?(step)

      left = Coexec.subset(rows)
      served = Coexec.follow(step.klass, step.foreign_key, Coexec.difference(rows, left))
      served ? Coexec.intersection(left, Coexec.referrers(step.klass, step.foreign_key, served)) : left
    end

    def self.__follow(step, rows)
      children = step.scope_of_rows(rows)
      children = children.__with(Conditions::Except.new(__passed_over(step, children.__rows))) if step.has_one?
      case step.options[:dependent]
      when :destroy
        is_plain = plain?(step.klass) && !children.readonly_value
        is_plain ? destroy(step.klass, children.__rows) : children.each(&:destroy!)
      when :nullify then children.update_all(step.nullified)
      else children.delete_all
      end
    end
  end
end
