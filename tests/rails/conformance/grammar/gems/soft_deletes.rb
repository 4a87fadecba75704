# frozen_string_literal: true

module Conformance
  # What `paranoia` and `discard` add to records and relations.
  module SoftDeletes
    private

    def soft_delete
      model = pick(@domain.models.select { |each| each.soft_deletion && @scope.saves?(each) && @scope.destroys?(each) })
      return unless model

      row = chance(35) ? hidden_record(model) : record(model)
      model.soft_deletion.paranoid? ? paranoid_write(row, model) : discarding_write(row, model)
    end

    def hidden_record(model)
      Expr.record("#{relation(model)}.#{deleted_scope(model)}.#{one_of('first', 'last')}", model, nullable: true)
    end

    def deleted_scope(model)
      return one_of('with_deleted', 'only_deleted', 'deleted') if model.soft_deletion.paranoid?

      one_of('with_discarded', 'with_discarded.discarded', 'discarded')
    end

    def paranoid_write(row, model)
      case weighted(destroy: 5, really: 5, restore: 6, by_id: 1, twice: 2)
      when :destroy then call(row, one_of('destroy', 'destroy!', 'delete', 'paranoia_destroy'))
      when :really
        call(row, weighted('really_destroy!' => 5, 'really_delete' => 1, 'destroy_without_paranoia' => 1))
      when :restore
        call(row, one_of('restore', 'restore!', 'restore(recursive: true)', 'restore(recursive: true)',
                         'restore(recursive: true, recovery_window: 2.minutes)'))
      when :by_id then id_of(model)&.then { |id| "#{model.name}.restore(#{id}#{', recursive: true' if chance(50)})" }
      when :twice then with_record(row) { |held| lines(call(held, 'destroy'), paranoid_write(held, model)) }
      end
    end

    def discarding_write(row, model)
      verb = one_of('discard', 'discard', 'undiscard')
      case weighted(one: 6, all: 3, assigned: 1, tested: 2)
      when :one then call(row, "#{verb}#{bang}")
      when :all then "#{chance(80) ? collection_of(model) : model.name}.#{verb}_all#{bang}"
      when :assigned then with_record(row) { |held| lines(assign(held), call(held, verb)) }
      when :tested then fork_on(call(row, verb)) if @scope.depth < Grammar::DEEPEST
      end
    end

    def collection_of(model) = (proxy(model) if chance(60)) || relation(model)

    def deleted_test
      row = variable(:record)
      deletion = row&.model&.soft_deletion or return
      call(row, pick(deletion.paranoid? ? %w[deleted? paranoia_destroyed?] : %w[discarded? kept? undiscarded?]))
    end

    def deleted_or_kept(model)
      deletion = model.soft_deletion or return
      chance(60) ? deleted_scope(model) : pick(deletion.paranoid? ? %w[without_deleted] : %w[kept undiscarded])
    end
  end
end
