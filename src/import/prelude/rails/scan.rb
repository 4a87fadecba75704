# What only a scan asks. An import doesn't load this file.
module ActiveRecord
  # The model whose row is being destroyed as another's dependent.
  $__dependent = nil

  module Dependents
    #: () -> untyped
    def __destroy_once = __as_dependent { super }

    #: (Symbol) -> void
    def __after_transaction(event) = __as_dependent { super }

    #: () { () -> untyped } -> untyped
    def __as_dependent(&block)
      Coexec.surely?(destroyed_by_association.nil?) ? yield : __noting(self.class.base_class, &block)
    end

    #: (Class) { () -> untyped } -> untyped
    def __noting(model)
      outer = $__dependent
      $__dependent = destroyed_by_association ? model : outer
      yield
    ensure
      $__dependent = outer
    end
  end

  # A cascade that is too long is followed without its callbacks, so that what comes after it is still read.
  module Outlined
    #: () -> untyped
    def __destroy_dependents
      return super if __in_bulk? || !@reflection.direct?
      return if Coexec.in_time { super }

      Coexec.gap("the callbacks of a cascade that is too long to follow")
      Outlined.destroy(klass, scope.__rows, [])
      reset
    end

    #: (Class, untyped, Array[Class]) -> void
    def self.destroy(model, rows, above)
      Cascade.dependents(model).select(&:direct?).each do |step|
        Coexec.at(step.at) { follow(step, step.scope_of_rows(rows), [model, *above]) }
      end
      Coexec.delete(model, rows)
    end

    #: (Reflection, Relation, Array[Class]) -> void
    def self.follow(step, children, above)
      case step.options[:dependent]
      when :destroy then above.include?(step.klass) ? children.delete_all : destroy(step.klass, children.__rows, above)
      when :delete, :delete_all then children.delete_all
      when :nullify then children.update_all(step.nullified)
      end
    end
  end

  Association::HasMany.prepend(Outlined)

  module TimedSaves
    #: (untyped, untyped) -> untyped
    def __save(validate, context) = Coexec.saving { super }

    #: (untyped, untyped) -> untyped
    def __save!(validate, context) = Coexec.saving { super }
  end

  module DescribedInFull
    #: () -> Hash[Symbol, untyped]
    def describe
      dependent = options[:dependent]
      dependent = (dependent.to_s if dependent && Coexec.known?(dependent))
      super.merge(dependent: dependent, joins: __joins, only_sorts: __only_sorts?)
    end

    # Whether the named scopes that it calls leave out no row.
    #: () -> bool
    def __only_sorts?
      sorting = Coexec.setting(klass, :@__sorting) if scope && !polymorphic? && klass
      !!sorting && (Coexec.calls_in(scope) - Reflection::UNNARROWING - sorting).empty?
    end

    # The model that it goes through, and that model's two keys.
    #: () -> [String, Array[String]]?
    def __joins
      middle = through_reflection
      return unless middle&.direct? && source_reflection&.belongs_to?

      keys = [middle.foreign_key, source_reflection.foreign_key]
      [middle.klass.name, keys] if keys.all? { |each| each.is_a?(String) && Coexec.known?(each) }
    end
  end

  Reflection.prepend(DescribedInFull)

  module SortingScopes
    #: (Symbol, untyped) ?{ () -> untyped } -> void
    def scope(name, body, &)
      only_sorts = body.is_a?(Proc) && (Coexec.calls_in(body) - Reflection::UNNARROWING).empty?
      @__sorting = [*Coexec.setting(self, :@__sorting), name] if only_sorts
      super
    end
  end

  class Base
    extend SortingScopes
    include Dependents
    include TimedSaves

    #: (String, untyped) -> untyped
    def self.__test(name, row) = Coexec.record(self, row).public_send(name)

    #: (String, untyped, untyped) -> bool
    def self.__leads_to?(name, row, other)
      rows = reflect_on_association(name.to_sym).scope_of_rows(row).__rows
      Coexec.some?(Coexec.intersection(other, rows))
    end
  end
end

module Coexec
  # Of Rails' own errors, only a `restrict_with_exception` counts: the others are ways of saying no.
  #: (untyped) -> void
  def self.about_to_raise(error)
    cases(error) do |own|
      kind = own.nil? ? NoMethodError : own.is_a?(Class) ? own : own.class
      is_own = !data?(own) && !kind.name.to_s.start_with?("Active", "Action", "Coexec")
      if is_own || kind == ActiveRecord::DeleteRestrictionError
        cases($__dependent) { |model| crash(model, kind, own.nil?) if model }
      end
    end
  end
end
