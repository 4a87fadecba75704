# frozen_string_literal: true

require 'timeout'

module Conformance
  # Runs one request, and notes its SQL and how it ended.
  class Recorder
    MOST_STATEMENTS = 400
    # For a loop that adds to what it goes over, and runs no SQL.
    MOST_SECONDS = 10
    VIOLATIONS = { ActiveRecord::RecordNotUnique => :unique_index, ActiveRecord::NotNullViolation => :not_null,
                   ActiveRecord::InvalidForeignKey => :restrict }.freeze

    # Not a StandardError, so that the application can't rescue it.
    class Runaway < SystemStackError
    end

    def initialize(domain, folder)
      @domain = domain
      @folder = folder
      ActiveSupport::Notifications.subscribe('sql.active_record') { |*, payload| note(payload) }
    end

    # Nil if callbacks set each other off without end, or the request breaks the assumption that outside code raises
    # only inside a `rescue`.
    def record(&)
      @sql = []
      Timeout.timeout(MOST_SECONDS, Runaway, &)
      { sql: @sql } unless runaway?
    rescue StandardError => e
      { sql: @sql, exception: describe(e), violation: violation(e) } unless runaway? || from_storage?(e)
    rescue SystemStackError
      nil
    ensure
      @sql = nil
      ActiveSupport::CurrentAttributes.clear_all
    end

    private

    def runaway? = @sql.size > MOST_STATEMENTS

    def from_storage?(error) = error.backtrace.first.include?('/activestorage')

    def note(payload)
      return if @sql.nil? || payload[:name] == 'SCHEMA'

      binds = payload[:type_casted_binds]
      binds = (binds.respond_to?(:call) ? binds.call : binds).to_a.dup
      sql = payload[:sql].delete('"').gsub('?') { binds.empty? ? '?' : binds.shift.inspect }
      @sql << (payload[:exception] ? "#{sql} -- failed" : sql)
      raise Runaway if @sql.size == MOST_STATEMENTS + 1
    end

    def describe(error)
      place = error.backtrace.find { |line| line.start_with?(@folder) }&.delete_prefix("#{@folder}/")
      "#{error.class}: #{error.message.lines.first&.strip&.gsub(/0x\h+/, '')&.truncate(160)}#{" at #{place}" if place}"
    end

    # No property speaks of writing a key that points at nothing: `restrict` is about deletes.
    def violation(error)
      kind = VIOLATIONS[error.class] or return
      return ({ kind: } if error.sql&.start_with?('DELETE')) if kind == :restrict

      tables, columns = error.message.scan(/(\w+)\.(\w+)/).transpose
      model = @domain.models.find { |each| each.table == tables.first }
      { kind:, entities: model.classes, cells: columns.map { |name| name.sub(/_(id|type)\z/, '') }.uniq,
        is_conditional: kind == :unique_index && model.indexes.any? { |each| each.where && each.columns == columns } }
    end
  end
end
