# frozen_string_literal: true

require_relative 'scope'
require_relative 'values'
require_relative 'conditions'
require_relative 'records'
require_relative 'collections'
require_relative 'merges'
require_relative 'rarities'
require_relative 'nothing'
require_relative 'read_only_columns'
require_relative 'identity'
require_relative 'attributes'
require_relative 'record_writes'
require_relative 'collection_writes'
require_relative 'bulk_writes'
require_relative 'attachments'
require_relative 'aliases'
require_relative 'calls'
require_relative 'control'
require_relative 'gems/soft_deletes'
require_relative 'gems/events'
require_relative 'gems/policies'

module Conformance
  # Draws well-typed Ruby. A production gives nil where it doesn't apply, and another is then tried.
  class Grammar
    include Text
    include Values
    include Conditions
    include Records
    include Collections
    include Merges
    include Rarities
    include Nothing
    include ReadOnlyColumns
    include Identity
    include Attributes
    include RecordWrites
    include CollectionWrites
    include BulkWrites
    include Attachments
    include Aliases
    include Calls
    include Control
    include SoftDeletes
    include Events
    include Policies

    WRITES = { change_record: 16, assign_and_save: 8, remove_record: 10, create_record: 10, build_and_save: 7,
               find_or_create: 4, write_singular: 5, write_proxy: 13, write_loaded: 4, write_relation: 8,
               write_by_id: 2, insert_rows: 1, plain_sql: 1, submit_form: 14, call_routine: 12,
               write_attachment: 14 }.freeze
    OTHERS = { bind_record: 12, bind_collection: 7, bind_value: 4, assign: 3, load_or_reload: 4, reassign: 1,
               jump: 7 }.freeze
    COMPOUNDS = { branch: 11, branch_on_write: 5, branch_on_record: 4, case_of: 2, iterate: 13, repeat: 2,
                  transaction: 8, locked: 2, guarded: 8, tapped: 1, gather: 2 }.freeze
    DEEPEST = 2
    # The productions that each extra adds.
    SOFT = { writes: { soft_delete: 45 }, tests: { deleted_test: 8 }, refinements: { deleted_or_kept: 12 } }.freeze
    EXTRAS = { paranoia: SOFT, discard: SOFT,
               aasm: { writes: { fire_event: 55 }, tests: { machine_test: 8 }, refinements: { in_state: 5 } },
               pundit: { writes: { authorized_write: 40, scoped_write: 20 }, tests: { policy_test: 6 } },
               merges: { writes: { write_merged: 120 } }, virtual: { writes: { write_unless_spared: 30 } },
               rescued_cascade: { writes: { rescue_cascade: 25 } }, rarities: { writes: { write_rarely: 70 } },
               none: { writes: { write_to_nothing: 50 }, refinements: { nothing: 4 } },
               read_only_column: { writes: { write_read_only_column: 50 } },
               identity: { writes: { write_by_identity: 50 } } }.freeze

    def initialize(dice, domain)
      @dice = dice
      @domain = domain
      @names = 0
    end

    # Runs the block in a scope, with all the productions at hand.
    def within(scope)
      outer = @scope
      @scope = scope
      yield self
    ensure
      @scope = outer
    end

    # Statements, at least one of which writes.
    def body(range)
      count = roll(range)
      writing = roll(0...count)
      lines(Array.new(count) { |index| index == writing ? produce(writes.merge(compounds)) : statement })
    end

    def statement = produce(writes.merge(OTHERS.transform_values { |weight| weight * 2 }, compounds))
    def write = produce(writes)

    private

    delegate :roll, :chance, :pick, :one_of, :several, :weighted, :attempt, :spelling, to: :@dice, private: true

    def with_extras(weights, kind) = weights.merge(*EXTRAS.slice(*@domain.extras).values.filter_map { _1[kind] })
    def writes = with_extras(WRITES, :writes)
    def compounds = COMPOUNDS.transform_values { |weight| weight * (DEEPEST - @scope.depth) }
    def produce(weights, *arguments) = attempt(weights) { |production| send(production, *arguments) }
    def inside(*bound, **changes, &) = within(@scope.inner(*bound, **changes), &)
    def any_model = pick(@domain.models)
    def fresh(stem) = "#{stem}#{@names += 1}"
    def bang = one_of('', '!')

    # Draws with the spelling's dice, which leaves what follows as it is.
    def respelled
      dice = @dice
      @dice = spelling
      yield
    ensure
      @dice = dice
    end

    # Later variables are likelier, so that statements build on each other.
    def variable(*kinds, model: nil)
      found = @scope.variables.select { |each| kinds.include?(each.kind) && (model.nil? || each.model == model) }
      chance(50) ? found.last : pick(found)
    end

    def declare(stem, type, nullable: false)
      Expr.new(fresh(stem), type, nullable).tap { |bound| @scope.variables << bound }
    end

    # A call on nil is sometimes left to raise.
    def call(receiver, message)
      # No key is assumed to have the id that a new record has been given.
      return 'id_in_database' if receiver.self? && message == 'id' && receiver.model.natural?
      return message if receiver.self?
      return "#{receiver}.try(:#{message})" if receiver.nullable && message.match?(/\A\w+[!?]?\z/) && chance(10)

      "#{receiver}#{receiver.nullable && chance(90) ? '&.' : '.'}#{message}"
    end

    def set(receiver, name, value) = "#{receiver}#{receiver.nullable ? '&.' : '.'}#{name} = #{value}"

    def input(name, type)
      return unless @scope.inputs

      @scope.inputs[name] = type
      "params[:#{name}]"
    end
  end
end
