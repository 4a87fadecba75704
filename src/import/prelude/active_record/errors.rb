module ActiveRecord
  class ActiveRecordError < StandardError; end
  class AssociationTypeMismatch < ActiveRecordError; end
  class DeleteRestrictionError < ActiveRecordError; end
  class IrreversibleMigration < ActiveRecordError; end
  class ReadOnlyRecord < ActiveRecordError; end
  class RecordNotFound < ActiveRecordError; end
  class Rollback < ActiveRecordError; end
  class SoleRecordExceeded < ActiveRecordError; end
  class StaleObjectError < ActiveRecordError; end
  class StatementInvalid < ActiveRecordError; end
  class InvalidForeignKey < StatementInvalid; end
  class NotNullViolation < StatementInvalid; end
  class RecordNotUnique < StatementInvalid; end

  %w[RecordInvalid RecordNotSaved RecordNotDestroyed].each do |name|
    const_set(name, Class.new(ActiveRecordError)).class_eval do
      def initialize(*given)
        @record = given.last
      end

      def record = @record || Coexec.anything
    end
  end
end
