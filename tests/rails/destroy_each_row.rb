# Runs one of these applications on ActiveRecord and SQLite, as a reference for the importer.
#
#     ruby destroy_each_row.rb APP_DIR STORES
#
# For each seeded random store it prints a line of JSON: the store's rows, and for each row
# the rows that remain once it is destroyed, or null if that fails.

require "active_record"
require "json"

# The rows of a store, in the form that `coexec run` reads.
module Snapshot
  module_function

  #: (Array[Class]) -> Array[Hash[Symbol, untyped]]
  def of(models)
    records = models.select(&:base_class?).flat_map { |model| model.order(:id).to_a }
    live = records.to_set { |record| label(record.class, record.id) }
    records.map { |record| row(record, live) }
  end

  #: (Class, Integer) -> String
  def label(model, id) = "#{model.base_class.name}#{id}"

  #: (ActiveRecord::Base, Set[String]) -> Hash[Symbol, untyped]
  def row(record, live)
    model = record.class
    keys = model.reflect_on_all_associations(:belongs_to).to_h { |link| [link.name, key(record, link)] }
    stale = keys.select { |_, key| key && !live.include?(key) }.keys
    fields = keys.except(*stale).compact.merge(record.attributes.select { |_, value| value == true })
    joins = model.reflect_on_all_associations(:has_and_belongs_to_many).to_h do |link|
      [link.name, record.public_send(link.name).ids.uniq.map { |id| label(link.klass, id) }]
    end
    { id: label(model, record.id), type: model.name, fields:, stale:, joins: }
  end

  #: (ActiveRecord::Base, ActiveRecord::Reflection::BelongsToReflection) -> String?
  def key(record, link)
    id = record[link.foreign_key] or return
    label(link.polymorphic? ? record[link.foreign_type].constantize : link.klass, id)
  end
end

# Fills the database with valid rows. A row points only at earlier ones, since `destroy`
# overflows the stack on a cycle.
class Filler
  #: (Array[Class], Random) -> void
  def initialize(models, random)
    @models = models #: Array[Class]
    @random = random #: Random
    @records = [] #: Array[ActiveRecord::Base]
  end

  #: () -> Array[ActiveRecord::Base]
  def fill
    rounds = (24.0 / @models.size).ceil + 2
    rounds.times { @models.shuffle(random: @random).each { |model| add(model) if chance(0.55) } }
    @records
  end

  private

  #: (Float) -> bool
  def chance(odds) = @random.rand < odds

  #: (Class) -> void
  def add(model)
    record = model.new
    model.columns.each { |column| record[column.name] = chance(0.3) if column.type == :boolean }
    model.reflect_on_all_associations(:belongs_to).each do |link|
      next if link.options[:optional] && chance(0.25)

      record.public_send("#{link.name}=", targets(model, link).sample(random: @random))
    end
    return unless record.save

    model.reflect_on_all_associations(:has_and_belongs_to_many).each do |link|
      record.public_send(link.name).concat(@records.grep(link.klass).select { chance(0.5) })
    end
    @records << record
  end

  # The importer takes a `has_one` to hold at most one row, so no target gets a second.
  #: (Class, ActiveRecord::Reflection::BelongsToReflection) -> Array[ActiveRecord::Base]
  def targets(model, link)
    @records.select do |target|
      back = target.class.reflect_on_all_associations.select do |other|
        !other.belongs_to? && !other.through_reflection? && model <= other.klass &&
          other.foreign_key.to_s == link.foreign_key.to_s
      end
      fits = link.polymorphic? ? back.any? : target.is_a?(link.klass)
      fits && back.none? { |other| other.has_one? && target.association(other.name).scope.exists? }
    end
  end
end

# Not joinable, so that the block's own transactions roll back as they would alone.
#: [T] () { () -> T } -> T
def rolled_back
  connection = ActiveRecord::Base.connection
  connection.begin_transaction(joinable: false)
  yield
ensure
  connection.rollback_transaction
end

#: (ActiveRecord::Base) -> bool
def destroys?(record)
  !!record.class.find(record.id).destroy
rescue ActiveRecord::DeleteRestrictionError, ActiveRecord::InvalidForeignKey, ActiveRecord::NotNullViolation
  false
end

#: (String) -> void
def create_database(app)
  ActiveRecord::Base.establish_connection(adapter: "sqlite3", database: ":memory:")
  ActiveRecord::Migration.verbose = false
  if File.exist?("#{app}/db/schema.rb")
    load "#{app}/db/schema.rb"
  else
    ActiveRecord::MigrationContext.new("#{app}/db/migrate", ActiveRecord::SchemaMigration).migrate
  end
  abort "foreign keys are off" unless ActiveRecord::Base.connection.select_value("PRAGMA foreign_keys") == 1
end

#: (String) -> Array[Class]
def load_models(app)
  # As each application's `load_defaults` would.
  ActiveRecord::Base.belongs_to_required_by_default = true
  names = Dir["#{app}/app/models/**/*.rb"].sort.map do |path|
    File.basename(path, ".rb").camelize.tap { |name| Object.autoload(name, path) }
  end
  names.map(&:constantize).select { |model| model < ActiveRecord::Base && !model.abstract_class? }
end

app = File.expand_path(ARGV.fetch(0)) #: String
create_database(app)
models = load_models(app) #: Array[Class]
Integer(ARGV.fetch(1)).times do |seed|
  rolled_back do
    records = Filler.new(models, Random.new(seed)).fill
    trials = records.map do |record|
      after = rolled_back { Snapshot.of(models) if destroys?(record) }
      { row: Snapshot.label(record.class, record.id), after: }
    end
    puts JSON.generate({ seed:, rows: Snapshot.of(models), trials: })
  end
end
