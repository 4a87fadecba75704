# frozen_string_literal: true

module Conformance
  # Branches, loops, transactions and exceptions.
  module Control
    RESCUED = { 'StandardError' => 5, 'Refusal' => 3, 'ActiveRecord::RecordInvalid' => 3,
                'ActiveRecord::RecordNotFound' => 2, 'ActiveRecord::RecordNotUnique' => 1,
                'ActiveRecord::StatementInvalid' => 1, 'ActiveRecord::ActiveRecordError' => 2,
                'ActiveRecord::RecordNotDestroyed, ActiveRecord::RecordNotSaved' => 1 }.freeze

    GEM_ERRORS = { pundit: 'Pundit::NotAuthorizedError', aasm: 'AASM::InvalidTransition',
                   discard: 'Discard::DiscardError' }.freeze

    # The percentage of loops that come after some use of aliases.
    ALIASED = 10

    def rescued = weighted(RESCUED.merge(GEM_ERRORS.slice(*@domain.extras).values.index_with(6)))

    def jump
      leap = attempt(next: @scope.looping ? 6 : 0, break: @scope.looping ? 5 : 0, exit: @scope.exit ? 3 : 0,
                     abort: @scope.abortable ? 6 : 0, rollback: @scope.transacting ? 7 : 0, raise: 2) do |kind|
        { exit: @scope.exit, abort: 'throw :abort', rollback: 'raise ActiveRecord::Rollback',
          raise: 'raise Refusal' }.fetch(kind, kind.to_s)
      end
      "#{leap} #{one_of('if', 'if', 'unless')} #{condition}"
    end

    private

    def block(*bound, **changes) = inside(*bound, **changes) { body(1..2) }

    # A jump is most telling between two writes.
    def interrupted(*bound, **changes)
      inside(*bound, **changes) do
        next body(1..2) if chance(45)

        chance(35) ? lines(jump, body(1..1)) : lines(body(1..1), jump, (write if chance(40)))
      end
    end

    def fork_on(test, *bound)
      lines("#{bound.empty? && chance(20) ? 'unless' : 'if'} #{test}", indent(block(*bound)),
            (['else', indent(block)] if chance(35)), 'end')
    end

    def branch = fork_on(condition)

    def branch_on_write
      row = record
      return unless @scope.saves?(row.model) && @scope.destroys?(row.model)

      fork_on(call(row, one_of("update(#{pairs(changes(row.model))})", 'destroy', 'save')))
    end

    def branch_on_record
      row = other_record
      held = Expr.record(fresh(row.model.singular), row.model)
      fork_on("(#{held} = #{row})", held)
    end

    def case_of
      row = variable(:record) or return
      column = row.model.columns_of(:enum).first
      subject, tests = column ? [call(row, column.name), LABELS.map(&:inspect)] : [row, row.model.subclasses]
      return if tests.empty?

      lines("case #{subject}", several(tests, 1..2).map { |test| ["when #{test}", indent(inside { write })] },
            (['else', indent(inside { write })] if chance(40)), 'end')
    end

    def iterate
      rows = collection
      row = Expr.record(fresh(rows.model.singular), rows.model)
      message = weighted('each' => 12, 'find_each' => rows.kind == :array ? 0 : 4, 'each_with_index' => 2, 'map' => 1,
                         'reverse_each' => 1, 'select' => 1, 'all?' => 1)
      bound = [row, (Expr.new(fresh('index'), Type.new(:integer)) if message == 'each_with_index')].compact
      code = nest("#{rows}.#{message} do |#{bound.join(', ')}|", loop_body(*bound))
      lines((respelled { through_aliases } if spelling.chance(ALIASED)), code)
    end

    # A loop that leaves a record, a flag or a list behind for what follows it.
    def gather
      rows = collection
      model = rows.model
      row = Expr.record(fresh(model.singular), model)
      test = inside(row) { column_test(row) }
      kind, start, step = one_of([:record, 'nil', "#{one_of('=', '||=')} #{row}"], [:boolean, 'false', '= true'],
                                 [:array, '[]', "<< #{row}"])
      found = declare('found', Type.new(kind, (model unless kind == :boolean)), nullable: kind == :record)
      use = kind == :boolean ? fork_on(found.code) : body(1..1)
      lines("#{found} = #{start}", nest("#{rows}.each do |#{row}|", "#{found} #{step} if #{test}"), use)
    end

    def repeat
      model = any_model
      return nest('2.times do', loop_body) if chance(25)

      source, type = if chance(70)
                       ["Array(#{ids_of(model)})", Type.new(:id, model)]
                     else
                       ['%w[a z]', Type.new(:string)]
                     end
      member = Expr.new(fresh(type.kind), type)
      nest("#{source}.each do |#{member}|", loop_body(member))
    end

    # `next` would end the inner block, and no longer what it was meant to leave.
    def nested_exit = (@scope.exit unless @scope.exit == 'next')
    def loop_body(*bound) = interrupted(*bound, looping: true, exit: nested_exit)
    def transaction_body(*bound) = interrupted(*bound, looping: false, transacting: true, exit: nested_exit)

    def transaction
      receiver = one_of('ActiveRecord::Base', 'ApplicationRecord', any_model.name, relation.code)
      # A new row would take that id, which could bring a deleted one back.
      receiver = 'ApplicationRecord' if receiver.include?('where(id: ')
      nested = @scope.transacting || !@scope.free?
      if !nested && chance(30)
        code = inside(transacting: true, looping: false, exit: nested_exit, depth: @scope.depth) { nested_pair }
      end
      nest("#{receiver}.transaction#{'(requires_new: true)' if chance(nested ? 60 : 10)} do", code || transaction_body)
    end

    def nested_pair = lines(write, transaction, (statement if chance(50)))

    def locked
      row = variable(:record)
      nest("#{row}.with_lock do", transaction_body) if row && !row.nullable && @scope.free?
    end

    def guarded
      attempted = interrupted
      rescues = chance(85)
      handler = inside { lines((body(1..1) if chance(60)), ('raise' if chance(12))).presence || 'nil' }
      lines('begin', indent(attempted), (["rescue #{rescued}", indent(handler)] if rescues),
            (['else', indent(inside { write })] if rescues && chance(10)),
            (['ensure', indent(inside { write })] if !rescues || chance(15)), 'end')
    end

    # What a failed cascade has already done is kept, as the transaction goes on.
    def rescue_cascade
      return unless @scope.free?

      rows = proxy || relation
      return if rows.type.association&.read_only

      attempted = lines('begin', indent("#{rows}.destroy_all"), 'rescue ActiveRecord::ActiveRecordError',
                        indent('nil'), 'end')
      nest('ApplicationRecord.transaction do', attempted)
    end

    # The attributes have no column.
    def write_unless_spared
      return unless @scope.free?

      with_record(record) do |row|
        between = one_of('reload', 'lock!', 'save', 'restore_attributes', 'dup')
        name, given, tests = one_of(['spared', ['true', '"0"'], ['spared', 'spared', "attributes['spared']"]],
                                    ['mood', [':calm', '"rash"', '1', 'nil', '""'], %w[calm? rash? mood]])
        test = one_of(*tests, 'changed?', "#{name}_changed?", 'saved_changes?')
        lines(set(row, name, pick(given)), (call(row, between) if chance(75)), fork_on(call(row, test)))
      end
    end

    def tapped
      row = other_record
      held = Expr.record(fresh(row.model.singular), row.model)
      nest("#{call(row, one_of('tap', 'then'))} do |#{held}|", block(held, looping: false, exit: nested_exit))
    end
  end
end
