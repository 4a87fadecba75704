# frozen_string_literal: true

module Conformance
  # Statements on attached files and rich texts.
  module Attachments
    FILE = '{ io: StringIO.new("x"), filename: "x.txt" }'

    private

    def write_attachment
      model = pick(@domain.models.select { |each| each.attachments.any? }) if @scope.free?
      return unless model

      part = pick(model.attachments)
      with_record(record(model)) do |row|
        lines((assign(row) if chance(20)), part.text? ? write_text(row, part.name) : write_files(row, part))
      end
    end

    def write_text(row, name)
      case weighted(update: 4, assign: 2, read: 1)
      when :update then call(row, "update#{bang}(#{name}: #{one_of('"x"', '"y"', 'nil')})")
      when :assign then lines(set(row, name, '"y"'), save(row))
      when :read then lines(call(row, name), save(row))
      end
    end

    def write_files(row, part)
      given = part.macro == :has_many_attached ? one_of("[#{FILE}]", '[]') : one_of(FILE, 'nil')
      files = call(row, part.name)
      case weighted(attach: 4, update: 2, assign: 1, remove: 3)
      when :attach then "#{files}.attach(#{FILE})#{" unless #{files}.attached?" if chance(20)}"
      when :update then call(row, "update#{bang}(#{part.name}: #{given})")
      when :assign then lines(set(row, part.name, given), save(row))
      when :remove then "#{files}.#{one_of('purge', 'purge_later', 'detach')}"
      end
    end
  end
end
