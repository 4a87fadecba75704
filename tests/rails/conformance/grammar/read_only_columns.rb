# frozen_string_literal: true

module Conformance
  # Writes to a column that `attr_readonly` names. Each way drops the value, raises or gets through.
  module ReadOnlyColumns
    private

    def write_read_only_column
      return unless @scope.free?

      with_record(record) do |row|
        name, value = setting(row.model.read_only, raw: true)
        write = one_of(call(row, "update(#{name}: #{value})"), call(row, "update_attribute(:#{name}, #{value})"),
                       call(row, "update_column(:#{name}, #{value})"), lines("#{row}[:#{name}] = #{value}", save(row)),
                       lines(call(row, "write_attribute(:#{name}, #{value})"), save(row)),
                       "#{row.model.name}.update_all(#{name}: #{value})", call(row, 'touch'))
        next write if chance(40)

        lines('begin', indent(write), 'rescue ActiveRecord::ActiveRecordError', indent(write_to(row)), 'end')
      end
    end
  end
end
