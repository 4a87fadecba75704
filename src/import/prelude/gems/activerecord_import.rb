# Gems: activerecord-import
# Of the callbacks, only those of validation run.
module ActiveRecord
  class Import
    OPTIONS = %i[validate validate_uniqueness validate_with_context raise_error all_or_none ignore timestamps returning
                 on_duplicate_key_ignore on_duplicate_key_update batch_size track_validation_failures
                 no_returning].freeze

    #: (Class, Array[untyped], Hash[Symbol, untyped]) -> void
    def initialize(model, given, options)
      @model = model
      @columns = (given.first.map(&:to_s) if given.size > 1)
      @rows = given.last
      @options = options
    end

    # `shared` is what an association gives each row.
    #: (Hash[String, untyped]) -> untyped
    def run(shared)
      return Coexec.gap("an import of records with their children") if @options[:recursive]
      return Coexec.gap_in("an option of `import` that is not followed", @model) unless (@options.keys - OPTIONS).empty?

      records = @rows.map { |row| record_for(row, shared) }
      valid = records.select { |record| @options[:validate] == false || valid?(record) }
      insert_all(valid) unless @options[:all_or_none] && records.any? { |record| record.errors.any? }
      Coexec.outside
    end

    #: (untyped, Hash[String, untyped]) -> Base
    def record_for(row, shared)
      is_record = row.is_a?(Base) && !Coexec.data?(row)
      Coexec.gap("an import of a value whose class is not known") if Coexec.data?(row) && Coexec.can_write?(row)
      Coexec.gap_in("an import of some of a record's columns", @model) if is_record && @columns
      record = is_record ? row : @model.allocate
      (is_record ? shared : pairs_of(row).merge(shared)).each { |name, value| record[name] = value }
      @model.reflect_on_all_associations(:belongs_to).each do |each|
        parent = record.association(each.name).target
        record[each.foreign_key] ||= parent.id if parent && !each.polymorphic?
      end
      record
    end

    #: (untyped) -> Hash[String, untyped]
    def pairs_of(row)
      return @columns.zip(row).to_h if @columns && row.is_a?(Array)

      row.__pairs.stringify_keys.then { |pairs| @columns ? pairs.slice(*@columns) : pairs }
    end

    #: (Base) -> boolish
    def valid?(record)
      record.validation_context = @options[:validate_with_context] || (record.new_record? ? :create : :update)
      record.errors.clear
      record.run_callbacks(:validation) do
        Coexec.cases(record.class) { |own| own.__callbacks_for(:validate).each { |each| validate(record, each) } }
        true
      end
      record.validation_context = nil
      record.errors.empty? || (@options[:raise_error] && raise(RecordInvalid.new(record)))
    end

    # No other row is looked for: uniqueness is skipped, and a key will do for a parent.
    #: (Base, ActiveSupport::Callbacks::Callback) -> void
    def validate(record, callback)
      filter = callback.filter
      return if filter.is_a?(Validations::UniquenessValidator) && !@options[:validate_uniqueness]
      return unless callback.applies?(record)
      return callback.call(record) unless filter.is_a?(ActiveModel::Validations::PresenceValidator)

      filter.attributes.each do |name|
        parent = @model.reflect_on_association(name)
        attribute = parent&.belongs_to? ? parent.foreign_key : name
        filter.class.new(filter.options.merge(attributes: [attribute])).validate(record)
      end
    end

    # Each batch is a statement of its own.
    #: (Array[Base]) -> void
    def insert_all(records)
      return records.each { |record| insert(record) } if @options[:batch_size]

      Coexec.touch(@model)
      Coexec.transaction(false) { records.each { |record| insert(record) } }
    end

    #: (Base, untyped) -> void
    def upsert(record, how)
      columns = how.is_a?(Hash) ? how[:columns] : how
      return Coexec.gap_in("an import that updates in a way that is not followed", @model) unless
        columns.is_a?(Array) && !(how.is_a?(Hash) && how.except(:columns, :conflict_target).any?)

      pairs = Coexec.changes(record).merge(columns.to_h { |name| [name.to_s, record[name]] })
      @model.unscoped.upsert_all([pairs], unique_by: (how[:conflict_target] if how.is_a?(Hash)), update_only: columns)
    end

    #: (Base) -> void
    def insert(record)
      return Coexec.gap_in("an import of a record that has been saved", @model) unless record.new_record?
      return upsert(record, @options[:on_duplicate_key_update]) if @options[:on_duplicate_key_update]
      return record.__insert unless @options[:ignore] || @options[:on_duplicate_key_ignore]

      @model.unscoped.__insert_unless_taken(Coexec.changes(record))
    end
  end

  class Base
    class << self
      #: (*untyped, **untyped) -> untyped
      def bulk_import(*given, **options) = Import.new(self, given, options).run({})
      alias import bulk_import

      #: (*untyped, **untyped) -> untyped
      def bulk_import!(*given, **options) = bulk_import(*given, **options, validate: true, raise_error: true)
      alias import! bulk_import!
    end
  end

  class CollectionProxy
    #: (*untyped, **untyped) -> untyped
    def bulk_import(*given, **options)
      raise RecordNotSaved unless proxy_association.owner.persisted?

      Import.new(klass, given, options).run(proxy_association.owner_attributes)
    end

    # With no list of gems, an `import` may well be the application's own.
    #: (*untyped, **untyped) -> untyped
    def import(*given, **options)
      return bulk_import(*given, **options) unless Coexec.overrides?(klass.singleton_class, :import)

      scoping { klass.import(*given, **options) }
    end
  end

  Coexec.writers :primitive, :bulk_import, :bulk_import!
end
