# Gems: activerecord-import
class ActiveRecord::Base
  class << self
    def import(*given, **options) = __import(given, options, false)
    def import!(*given, **options) = __import(given, options, true)
    alias bulk_import import
    alias bulk_import! import!

    # Records are validated, but no callback for a save runs.
    def __import(given, options, raises)
      return Coexec.gap_in("an option of `import` that is not followed", self) if options.key?(:on_duplicate_key_update)

      Coexec.gap("an import of records with their children") if options[:recursive]
      records = given.last.map { |each| each.is_a?(ActiveRecord::Base) ? each : new(each.is_a?(Array) ? given.first.zip(each).to_h : each) }
      valid = records.select { |record| options[:validate] == false || Coexec.maybe || (raises && raise(ActiveRecord::RecordInvalid)) }
      skips = options[:ignore] || options[:on_duplicate_key_ignore]
      Coexec.transaction(false) { valid.each { |record| skips ? all.__insert_unless_taken(Coexec.changes(record)) : record.__insert } }
      Coexec.outside
    end
  end
end
