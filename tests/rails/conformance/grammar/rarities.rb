# frozen_string_literal: true

module Conformance
  # What few applications do, and what differs between versions of Rails.
  module Rarities
    RARITIES = { write_in_batches: 3, insert_through: 2, add_to_all: 1, write_after_savepoint: 2, write_twins: 2,
                 write_read_only: 2, drop_parent: 2, ask_of_held: 4 }.freeze

    private

    def write_rarely
      produce(RARITIES) if @scope.free?
    end

    def write_in_batches
      rows = variable(:relation, :proxy) || relation
      return if rows.type.association&.read_only
      return "#{rows}.in_batches.#{one_of('delete_all', 'destroy_all')}" if chance(25)

      batch = fresh('batch')
      nest("#{rows}.in_batches#{'(load: true)' if chance(25)} do |#{batch}|",
           Array.new(roll(1..2)) { "#{batch}.#{relation_message(rows.model)}" })
    end

    def insert_through
      with_proxy do |owner, rows|
        key = rows.type.association.key or next
        attributes = initial(rows.model, given: key, raw: true).presence or next
        insert = "#{rows}.insert_all([{ #{pairs(attributes)} }])"
        lines(("#{rows}.load" if chance(70)), insert, proxy_write(owner, rows))
      end
    end

    # What a collection that isn't loaded makes of a record that it holds.
    def ask_of_held
      with_proxy do |_, rows|
        model = rows.model
        member = Expr.record(fresh(model.singular), model)
        given = pairs(initial(model, given: rows.type.association.key))
        made = "#{member} = #{rows}.#{one_of('build', 'create')}(#{given})"
        between = one_of("#{model.name}.update_all(#{pairs(changes(model, raw: true))})", "#{rows} << #{member}",
                         call(member, 'destroy'))
        test = one_of("#{rows}.to_a.size > 1", "#{rows}.second&.new_record?", "#{rows}.any? #{predicate(model)}")
        lines(made, between, fork_on(test))
      end
    end

    def add_to_all
      rows = relation
      pick(rows.model.columns_of(:integer))&.then { |column| "#{rows}.update_counters(#{column.name}: 1)" }
    end

    def write_after_savepoint
      with_record(record) do |row|
        undone = nest('ApplicationRecord.transaction(requires_new: true) do', write_to(row),
                      'raise ActiveRecord::Rollback')
        nest('ApplicationRecord.transaction do', undone, write_to(row))
      end
    end

    # Two objects for one row, in one transaction.
    def write_twins
      model = any_model
      row = Expr.record(fresh(model.singular), model)
      twin = Expr.record("#{model.name}.unscoped.find(#{row}.id)", model)
      first = one_of("#{model.name}.create!(#{pairs(initial(model))})", "#{model.name}.first!")
      nest('ApplicationRecord.transaction do', "#{row} = #{first}", (write_to(row) if chance(50)), write_to(twin))
    end

    def write_read_only
      with_record(record) { |row| lines(call(row, 'readonly!'), write_to(row)) }
    end

    def drop_parent
      row = record
      association = pick(row.model.associations.select { |each| each.key && each.macro == :has_one }) or return
      with_record(row) do |owner|
        child = Expr.record(call(owner, association.name), association.target, nullable: true)
        lines(set(child, association.key.name, 'nil'), fork_on(child.code))
      end
    end

    def write_to(row)
      call(row, one_of('destroy', 'destroy', 'touch', "update(#{pairs(changes(row.model))})",
                       "update_columns(#{pairs(changes(row.model, raw: true))})"))
    end
  end
end
