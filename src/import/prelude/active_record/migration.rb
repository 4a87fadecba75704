# The language of db/schema.rb and of migrations, in terms of `Coexec.change_schema`.

module Coexec
  def self.migrate(migration_class)
    outer = $__schema_connection
    migration = migration_class.new
    $__schema_connection = migration.connection
    migration.migrate(:up)
  ensure
    $__schema_connection = outer
  end

  # What a database connection does for a migration. Each method becomes changes to the schema.
  class SchemaConnection
    # Types that SQL spells another way.
    SQL_TYPES = {
      "string" => "varchar", "primary_key" => "bigint", "unsigned_integer" => "integer",
      "unsigned_bigint" => "bigint", "unsigned_float" => "float", "unsigned_decimal" => "decimal"
    }
    COUNTER_TYPES = %w[primary_key serial bigserial]
    ON_DELETE = {
      "cascade" => "cascade", "nullify" => "set_null", "set_default" => "set_default",
      "restrict" => "restrict", "no_action" => "restrict", "" => "restrict"
    }

    # The options that are followed, or that have no say in which rows a table can hold.
    TABLE_OPTIONS = %i[
      id primary_key force if_not_exists options temporary comment charset collation default limit
      precision unsigned auto_increment null
    ]
    COLUMN_OPTIONS = %i[
      null default index primary_key array as type stored enum_type auto_increment if_not_exists
      limit precision scale size length comment collation charset unsigned after before first using
      cast_as unique srid geographic has_z has_m
    ]
    INDEX_OPTIONS = %i[
      name unique where nulls_not_distinct length if_not_exists order opclass using type algorithm
      comment include internal enabled
    ]
    FOREIGN_KEY_OPTIONS = %i[
      name column primary_key to_table on_delete on_update deferrable validate if_not_exists
    ]

    # These change rows or settings, but no table or rule.
    %i[
      enable_extension disable_extension create_schema change_column_comment change_table_comment
      create_function update_function drop_function refresh_materialized_view truncate
      truncate_tables reset_pk_sequence! set_pk_sequence! clear_cache! clear_query_cache reconnect!
      initialize_schema_migrations_table assume_migrated_upto_version validate_check_constraint
      enable_index disable_index
    ].each do |name|
      define_method(name) { |*_arguments, **_options| nil }
    end

    # These ask what only the real database can say.
    %i[
      adapter_name current_database database_version tables views data_sources columns indexes
      foreign_keys check_constraints primary_key primary_keys index_exists? index_name_exists?
      foreign_key_exists? check_constraint_exists? extension_enabled? schema_exists? mariadb?
      select_all select_one select_value select_values select_rows insert update delete
      exec_insert exec_update exec_delete schema_cache raw_connection native_database_types
      supports_foreign_keys? supports_partial_index? supports_expression_index? supports_json?
      supports_check_constraints? supports_datetime_with_precision? supports_comments?
    ].each do |name|
      define_method(name) { |*_arguments, **_options| Coexec.unknown }
    end

    # A migration for Rails 4.2 or earlier has other defaults.
    def initialize(is_legacy = false)
      @is_legacy = is_legacy
    end

    # Tables

    def create_table(table, options = {})
      return if options[:if_not_exists] && table_exists?(table)

      change(:create_table, table)
      note_options(table, "create_table", options, TABLE_OPTIONS)
      ["INHERITS", "PARTITION OF", "MyISAM"].each do |words|
        unknown(table, "`#{words}` on `#{table}`", true) if options[:options].to_s.include?(words)
      end
      key = options[:id] == false ? [] : options[:primary_key] || "id"
      add_id(table, key, options) unless key.is_a?(Array)
      yield SchemaTable.new(self, table) if block_given?
      change(:set_primary_key, table, columns: key) if key.is_a?(Array) && !key.empty?
    end

    def change_table(table, _options = {})
      yield SchemaTable.new(self, table)
    end

    def drop_table(*tables, **_options)
      tables.each { |table| change(:drop_table, table) }
    end

    def rename_table(table, to, _options = {})
      change(:rename_table, table, to: plain(to))
    end

    def create_join_table(first, second, options = {})
      table = options[:table_name] || join_table_name(first, second)
      return if options[:if_not_exists] && table_exists?(table)

      create_table(table, options.except(:table_name, :column_options).merge(id: false))
      column_options = { null: false, index: false }.merge(options[:column_options] || {})
      add_reference(table, first.to_s.singularize, column_options)
      add_reference(table, second.to_s.singularize, column_options)
      yield SchemaTable.new(self, table) if block_given?
    end

    def drop_join_table(first, second, options = {})
      drop_table(options[:table_name] || join_table_name(first, second))
    end

    def create_virtual_table(table, _module_name, arguments)
      change(:create_table, table)
      arguments.each do |argument|
        add_column(table, argument.split(" ").first, :text) unless argument.include?("=")
      end
    end

    def drop_virtual_table(table, *_arguments, **_options)
      drop_table(table)
    end

    def drop_schema(name, _options = {})
      execute("DROP SCHEMA \"#{name}\"")
    end

    # Views and triggers, as the gems Scenic and F(x) declare them

    def create_view(view, options = {})
      if options[:sql_definition]
        execute("CREATE VIEW #{view} AS #{options[:sql_definition]}")
      else
        change(:create_table, view, is_view: true)
      end
    end

    def update_view(view, options = {})
      create_view(view, options)
    end

    def replace_view(view, options = {})
      create_view(view, options)
    end

    def drop_view(view, _options = {})
      drop_table(view)
    end

    def create_trigger(name = nil, options = {})
      if options[:sql_definition]
        execute(options[:sql_definition])
      else
        unknown(options[:on], "the trigger `#{name}`", true)
      end
      Coexec.unknown
    end

    def drop_trigger(name, *_arguments, **_options)
      Coexec.change_schema({ op: :withdraw, what: "the trigger `#{name}`" })
    end

    # Columns

    def add_column(table, column, type, options = {})
      return if options[:if_not_exists] && column_exists?(table, column)

      is_key = type.to_s == "primary_key" || options[:primary_key] == true
      is_counter = COUNTER_TYPES.include?(type.to_s) || options[:auto_increment] == true
      change(:add_column, table,
             column: column, type: sql_type(type, options), is_generated: options.key?(:as),
             is_not_null: is_key || options[:null] == false,
             default: is_counter ? Coexec.unknown : options[:default])
      change(:set_primary_key, table, columns: [column]) if is_key
      note_options(table, "add_column", options, COLUMN_OPTIONS)
    end

    def add_columns(table, *columns, **options)
      columns.each { |column| add_column(table, column, options[:type], options) }
    end

    def remove_column(table, column, *_type, **_options)
      change(:remove_column, table, column: column, keeps_indexes: true)
    end

    def remove_columns(table, *columns, **_options)
      columns.each { |column| remove_column(table, column) }
    end

    def rename_column(table, column, to)
      change(:rename_column, table, column: column, to: to)
    end

    def change_column(table, column, type, options = {})
      change(:set_type, table, column: column, type: sql_type(type, options))
      change_column_null(table, column, options[:null]) unless options[:null].nil?
      change_column_default(table, column, options[:default]) if options.key?(:default)
      note_options(table, "change_column", options, COLUMN_OPTIONS)
    end

    def change_column_null(table, column, allows_null, _replacement = nil)
      change(:set_null, table, column: column, is_not_null: !allows_null)
    end

    def change_column_default(table, column, default)
      default = default[:to] if default.is_a?(Hash) && default.key?(:from) && default.key?(:to)
      change(:set_default, table, column: column, default: default)
    end

    def add_timestamps(table, options = {})
      options = options.merge(null: @is_legacy) if options[:null].nil?
      add_column(table, :created_at, :datetime, options)
      add_column(table, :updated_at, :datetime, options)
    end

    def remove_timestamps(table, _options = {})
      remove_columns(table, :created_at, :updated_at)
    end

    def add_reference(table, name, options = {})
      return if options[:if_not_exists] && column_exists?(table, "#{name}_id")

      columns = ["#{name}_id"]
      if options[:polymorphic]
        own = settings(options[:polymorphic])
        add_column(table, "#{name}_type", :string, own.merge(options.slice(:null)))
        columns = ["#{name}_type", "#{name}_id"]
      end
      add_column(table, "#{name}_id", options[:type] || :bigint,
                 options.except(:polymorphic, :foreign_key, :index, :type))
      index = options.key?(:index) ? options[:index] : !@is_legacy
      add_index(table, columns, reference_index(table, name, options).merge(settings(index))) if index
      return unless options[:foreign_key]

      key = { column: "#{name}_id" }.merge(settings(options[:foreign_key]))
      add_foreign_key(table, key[:to_table] || name.to_s.pluralize, key)
    end

    def add_belongs_to(table, name, options = {})
      add_reference(table, name, options)
    end

    def remove_reference(table, name, options = {})
      remove_index(table, ["#{name}_type", "#{name}_id"]) if options[:polymorphic]
      remove_column(table, "#{name}_id")
      remove_column(table, "#{name}_type") if options[:polymorphic]
    end

    def remove_belongs_to(table, name, options = {})
      remove_reference(table, name, options)
    end

    # Enums

    def create_enum(name, values, _options = {})
      Coexec.change_schema({ op: :create_enum, name: plain(name), values: values })
    end

    def drop_enum(name, *_values, **_options)
      Coexec.change_schema({ op: :drop_type, name: plain(name) })
    end

    def rename_enum(name, new_name = nil, to: nil)
      Coexec.change_schema({ op: :rename_type, name: plain(name), to: plain(new_name || to) })
    end

    def add_enum_value(name, value, _options = {})
      Coexec.change_schema({ op: :add_enum_value, name: plain(name), value: value })
    end

    def rename_enum_value(name, from:, to:)
      Coexec.change_schema({ op: :add_enum_value, name: plain(name), value: to, replaces: from })
    end

    # Indexes

    def add_index(table, columns, options = {})
      note_options(table, "add_index", options, INDEX_OPTIONS) if options[:unique]
      return add_expression_index(table, columns, options) if expression?(columns)

      columns = names(columns)
      if options[:unique] && options[:length]
        prefixes = columns.map { |column| "\"#{column}\"#{prefix(column, options[:length])}" }
        return add_expression_index(table, prefixes.join(", "), options)
      end
      change(:add_index, table,
             name: options[:name] || index_name(table, columns), keys: columns,
             is_name_guessed: options[:name].nil? || options[:is_name_guessed] == true,
             is_unique: options[:unique], condition: options[:where],
             nulls_not_distinct: options[:nulls_not_distinct])
    end

    def remove_index(table, columns = nil, **options)
      return remove_index(table, nil, **columns) if columns.is_a?(Hash)

      columns ||= options[:column]
      name = options[:name]
      name ||= index_name(table, columns) if expression?(columns)
      change(:remove_constraint, table,
             kind: :index, name: name, columns: columns ? names(columns) : columns_in(table, name))
    end

    def rename_index(table, name, to)
      change(:rename_constraint, table,
             kind: :index, name: name, columns: columns_in(table, name), to: to)
    end

    def index_name(table, columns)
      columns = columns[:column] if columns.is_a?(Hash)
      "index_#{table}_on_#{names(columns).join('_and_')}"
    end

    def add_unique_constraint(table, columns = nil, **options)
      if options[:using_index]
        return rename_index(table, options[:using_index], options[:name] || options[:using_index])
      end

      change(:add_index, table,
             name: options[:name], is_name_guessed: options[:name].nil?, keys: names(columns),
             is_unique: true, nulls_not_distinct: options[:nulls_not_distinct],
             is_deferred: options[:deferrable] == :deferred)
    end

    def remove_unique_constraint(table, columns = nil, **options)
      remove_index(table, columns, name: options[:name])
    end

    # Other constraints

    def add_foreign_key(table, to_table, options = {})
      note_options(table, "add_foreign_key", options, FOREIGN_KEY_OPTIONS)
      targets = names(options[:primary_key] || "id")
      stem = to_table.to_s.split(".").last.singularize
      usual = targets.size == 1 ? "#{stem}_id" : targets.map { |target| "#{stem}_#{target}" }
      change(:add_foreign_key, table,
             name: options[:name], is_name_guessed: options[:name].nil?,
             columns: names(options[:column] || usual), to_table: plain(to_table), to_columns: targets,
             on_delete: ON_DELETE[options[:on_delete].to_s], on_update: ON_DELETE[options[:on_update].to_s],
             is_deferred: options[:deferrable] == :deferred, is_deferrable: options[:deferrable].present?,
             is_validated: options[:validate] != false)
    end

    def remove_foreign_key(table, to_table = nil, **options)
      change(:remove_constraint, table, foreign_key_selector(to_table, options))
    end

    def validate_foreign_key(table, to_table = nil, **options)
      change(:validate_constraint, table, foreign_key_selector(to_table, options))
    end

    def validate_constraint(table, name)
      change(:validate_constraint, table, name: name)
    end

    def add_check_constraint(table, condition, options = {})
      if options[:validate] == false
        return unknown(table, "the check `#{options[:name] || condition}`, which older rows may break", false)
      end

      change(:add_check, table,
             name: options[:name], is_name_guessed: options[:name].nil?, condition: condition)
    end

    def remove_check_constraint(table, condition = nil, **options)
      change(:remove_constraint, table, kind: :check, name: options[:name], condition: condition)
    end

    def add_exclusion_constraint(table, expression, options = {})
      unknown(table, "the constraint `#{options[:name] || expression}`", false)
    end

    def remove_exclusion_constraint(table, expression = nil, **options)
      change(:withdraw, table, what: "the constraint `#{options[:name] || expression}`")
    end

    # SQL

    def execute(sql, _name = nil)
      sql = sql.text if sql.is_a?(Coexec::Statement)
      keeps_tables = Coexec.beginning(sql).downcase
                           .match?(/\A\s*(insert|update|delete|select|alter\s+database)\s[^;]*;?\s*\z/)
      Coexec.change_schema({ op: :execute, sql: sql }) unless keeps_tables
      Coexec.unknown
    end

    def exec_query(sql, *_arguments, **_options)
      execute(sql)
    end

    def quote_table_name(name)
      name.to_s.split(".").map { |part| quote_column_name(part) }.join(".")
    end

    def quote_column_name(name)
      "\"#{name}\""
    end

    # A bind stands for any value, so that the statement around it can still be read.
    %i[quote quote_string quoted_date].each do |name|
      define_method(name) { |*_value| "?" }
    end

    def quoted_true
      "TRUE"
    end

    def quoted_false
      "FALSE"
    end

    # Questions and wrappers

    def table_exists?(table)
      Coexec.schema_has?(plain(table), nil)
    end

    def data_source_exists?(table)
      table_exists?(table)
    end

    def view_exists?(view)
      table_exists?(view) && Coexec.unknown
    end

    def column_exists?(table, column, type = nil, **options)
      exists = Coexec.schema_has?(plain(table), column.to_s)
      type.nil? && options.empty? ? exists : exists && Coexec.unknown
    end

    def transaction(_options = {})
      yield
    end

    def disable_referential_integrity
      yield
    end

    def in_direction(is_up)
      yield SchemaDirection.new(is_up)
    end

    def method_missing(name, *arguments, **_options)
      table = arguments.first
      unknown(table.is_a?(String) || table.is_a?(Symbol) ? table : nil, "`#{name}` in the schema", true)
      Coexec.unknown
    end

    def unknown(table, what, may_write)
      Coexec.change_schema({ op: :unknown, table: table && plain(table), what: what, may_write: may_write })
    end

    private

    def change(operation, table, details = {})
      Coexec.change_schema({ op: operation, table: plain(table) }.merge(details))
    end

    def note_options(table, call, options, known)
      (options.keys - known - [:is_name_guessed]).each do |option|
        may_cascade = %i[references foreign_key on_delete dependent].include?(option)
        unknown(table, "`#{option}:` in `#{call}` on `#{table}`", may_cascade)
      end
    end

    def plain(name)
      name.to_s.delete_prefix("public.")
    end

    def names(columns)
      (columns.is_a?(Array) ? columns : [columns]).map { |column| column.to_s }
    end

    # Of an option that is either `true` or a hash.
    def settings(option)
      option.is_a?(Hash) ? option : {}
    end

    def add_id(table, column, options)
      own = options.slice(:default).merge(settings(options[:id]))
      type = options[:id].is_a?(Hash) ? own[:type] : options[:id]
      type = :primary_key if type.nil? || type == true
      own = { default: Coexec.unknown }.merge(own) unless type == :string
      add_column(table, column, type, own.merge(primary_key: true))
    end

    def sql_type(type, options)
      type = options[:type] if type.to_s == "virtual"
      name = plain(options[:enum_type] || type)
      name = SQL_TYPES[name] || name
      options[:array] ? "#{name}[]" : name
    end

    # `music_artists` and `music_records` give `music_artists_records`.
    def join_table_name(first, second)
      tables = [first.to_s, second.to_s].sort
      left = tables.first.split("_")
      right = tables.last.split("_")
      shared = 0
      left.each_with_index do |word, position|
        is_inside = position + 1 < left.size && position + 1 < right.size
        shared += 1 if shared == position && is_inside && word == right[position]
      end
      (left + right.drop(shared)).join("_")
    end

    # Rails 6.1 changed the name of a polymorphic reference's index.
    def reference_index(table, name, options)
      options[:polymorphic] ? { name: "index_#{table}_on_#{name}", is_name_guessed: true } : {}
    end

    def expression?(columns)
      columns.is_a?(String) && ["(", " ", ","].any? { |mark| columns.include?(mark) }
    end

    def prefix(column, lengths)
      length = lengths.is_a?(Hash) ? lengths[column.to_sym] || lengths[column] : lengths
      length ? "(#{length})" : ""
    end

    def add_expression_index(table, keys, options)
      kind = options[:unique] ? "UNIQUE INDEX" : "INDEX"
      name = options[:name] ? quote_column_name(options[:name]) : ""
      nulls = options[:nulls_not_distinct] ? "NULLS NOT DISTINCT" : ""
      condition = options[:where] ? "WHERE #{options[:where]}" : ""
      execute("CREATE #{kind} #{name} ON #{quote_table_name(table)} (#{keys}) #{nulls} #{condition}")
    end

    # Rails renames an index along with its table and columns, so a usual name tells the columns.
    def columns_in(table, index)
      start = "index_#{table}_on_"
      index.to_s.start_with?(start) ? index.to_s.delete_prefix(start).split("_and_") : nil
    end

    def foreign_key_selector(to_table, options)
      to_table ||= options[:to_table]
      { kind: :foreign_key, name: options[:name], to_table: to_table && plain(to_table),
        columns: options[:column] && names(options[:column]) }
    end
  end

  # The `t` of `create_table` and `change_table`.
  class SchemaTable
    attr_reader :name

    def initialize(connection, name)
      @connection = connection
      @name = name
    end

    %i[
      bigint binary boolean date datetime decimal float integer json numeric string text time
      timestamp virtual blob bigserial bit bit_varying box cidr circle citext daterange enum hstore
      inet int4range int8range interval jsonb line lseg ltree macaddr money numrange oid path point
      polygon serial timestamptz tsrange tstzrange tsvector uuid xml tinyblob mediumblob longblob
      tinytext mediumtext longtext unsigned_integer unsigned_bigint unsigned_float unsigned_decimal
      vector halfvec geography geometry st_point st_polygon line_string multi_polygon
    ].each do |type|
      define_method(type) do |*columns, **options|
        columns.each { |each_name| column(each_name, type, options) }
      end
    end

    {
      index: :add_index, timestamps: :add_timestamps, foreign_key: :add_foreign_key,
      check_constraint: :add_check_constraint, unique_constraint: :add_unique_constraint,
      exclusion_constraint: :add_exclusion_constraint, change: :change_column,
      change_default: :change_column_default, change_null: :change_column_null,
      rename: :rename_column, remove: :remove_columns, remove_column: :remove_column,
      rename_index: :rename_index, remove_index: :remove_index, remove_timestamps: :remove_timestamps,
      remove_foreign_key: :remove_foreign_key, remove_check_constraint: :remove_check_constraint,
      remove_unique_constraint: :remove_unique_constraint,
      remove_exclusion_constraint: :remove_exclusion_constraint,
      validate_constraint: :validate_constraint, validate_check_constraint: :validate_check_constraint,
      column_exists?: :column_exists?, index_exists?: :index_exists?,
      foreign_key_exists?: :foreign_key_exists?, check_constraint_exists?: :check_constraint_exists?
    }.each do |short, long|
      define_method(short) { |*arguments, **options| @connection.send(long, @name, *arguments, **options) }
    end

    {
      references: :add_reference, belongs_to: :add_reference,
      remove_references: :remove_reference, remove_belongs_to: :remove_reference
    }.each do |short, long|
      define_method(short) do |*references, **options|
        references.each { |reference| @connection.send(long, @name, reference, **options) }
      end
    end

    def column(column, type, options = {})
      @connection.add_column(@name, column, type, **options)
      index = options[:index]
      @connection.add_index(@name, column, **(index.is_a?(Hash) ? index : {})) if index
      self
    end

    def primary_key(column, type = :primary_key, **options)
      self.column(column, type, { default: Coexec.unknown }.merge(options).merge(primary_key: true))
    end

    # The gem Paperclip's.
    def attachment(*attachments, **_options)
      attachments.each do |attachment|
        string("#{attachment}_file_name", "#{attachment}_content_type")
        bigint("#{attachment}_file_size")
        datetime("#{attachment}_updated_at")
      end
    end

    # A gem's own kind of column, which may come with rules.
    def method_missing(method, *_arguments, **_options)
      @connection.unknown(@name, "`#{method}` in the table `#{@name}`", true)
      Coexec.unknown
    end
  end

  # What `reversible` yields.
  class SchemaDirection
    def initialize(is_up)
      @is_up = is_up
    end

    def up
      yield if @is_up
    end

    def down
      yield unless @is_up
    end
  end

  # Stands in for the connection inside `revert`, and then does the opposite of what it was asked.
  class SchemaRecorder
    OPPOSITES = {
      create_table: :drop_table, create_join_table: :drop_join_table, add_column: :remove_column,
      add_index: :remove_index, add_timestamps: :remove_timestamps, add_reference: :remove_reference,
      add_belongs_to: :remove_belongs_to, add_foreign_key: :remove_foreign_key,
      add_check_constraint: :remove_check_constraint, add_unique_constraint: :remove_unique_constraint,
      add_exclusion_constraint: :remove_exclusion_constraint, add_columns: :remove_columns,
      create_enum: :drop_enum, create_view: :drop_view, create_virtual_table: :drop_virtual_table,
      create_trigger: :drop_trigger, create_function: :drop_function,
      enable_extension: :disable_extension
    }

    def initialize(connection)
      @connection = connection
      @calls = []
    end

    def change_table(table, _options = {})
      yield SchemaTable.new(self, table)
    end

    def transaction(_options = {})
      yield
    end

    def method_missing(name, *arguments, **options, &block)
      return @connection.send(name, *arguments, **options) if name.to_s.end_with?("?")

      @calls << [name, arguments, options, block]
      Coexec.unknown
    end

    def undo
      @calls.reverse.each { |call| undo_call(call[0], call[1], call[2], call[3]) }
    end

    private

    def undo_call(name, arguments, options, block)
      opposite = OPPOSITES[name] || OPPOSITES.invert[name]
      return @connection.send(opposite, *arguments, **options, &block) if opposite

      case name
      when :in_direction then @connection.in_direction(!arguments[0], &block)
      when :rename_table then @connection.rename_table(arguments[1], arguments[0])
      when :rename_column, :rename_index then @connection.send(name, arguments[0], arguments[2], arguments[1])
      when :change_column_null then @connection.change_column_null(arguments[0], arguments[1], !arguments[2])
      when :change_column_default
        @connection.change_column_default(arguments[0], arguments[1], from: options[:to], to: options[:from])
      else @connection.unknown(arguments[0], "the reverse of `#{name}`", true)
      end
    end
  end
end

module ActiveRecord
  # A migration that names no version is from before Rails 5.
  class Migration
    def self.[](version)
      version.to_s == "4.2" ? Migration : Migration::Current
    end

    def self.disable_ddl_transaction!; end

    def self.verbose=(_is_verbose); end

    def self.up; end

    def self.down; end

    # The oldest migrations are written as methods of the class.
    def self.method_missing(name, *arguments, **options, &block)
      return Coexec.gap("a migration that runs with the application") unless Coexec.booting?

      @delegate ||= new
      @delegate.send(name, *arguments, **options, &block)
    end

    def connection
      @connection ||= Coexec::SchemaConnection.new(true)
    end

    def migrate(direction)
      direction == :up ? change : revert { change }
    end

    def change
      reversible do |direction|
        direction.up { up }
        direction.down { down }
      end
    end

    def up
      self.class.up
    end

    def down
      self.class.down
    end

    def reversible(&block)
      connection.in_direction(true, &block)
    end

    def up_only(&block)
      reversible { |direction| direction.up(&block) }
    end

    def revert(*migration_classes)
      migration_classes.reverse.each { |migration_class| migration_class.new.migrate(:down) }
      return unless block_given?

      outer = connection
      recorder = Coexec::SchemaRecorder.new(outer)
      @connection = recorder
      yield
      @connection = outer
      recorder.undo
    end

    def reverting?
      connection.is_a?(Coexec::SchemaRecorder)
    end

    def run(*migration_classes)
      migration_classes.each { |migration_class| Coexec.migrate(migration_class) }
    end

    %i[say write announce].each do |name|
      define_method(name) { |*_text| nil }
    end

    %i[say_with_time suppress_messages safety_assured with_lock_retries].each do |name|
      define_method(name) { |*_arguments, **_options, &block| block.call }
    end

    def method_missing(name, *arguments, **options, &block)
      connection.send(name, *arguments, **options, &block)
    end

    class Current < Migration
      def connection
        @connection ||= Coexec::SchemaConnection.new(false)
      end
    end
  end

  class Schema < Migration::Current
    def self.[](_version)
      Schema
    end

    def self.define(_info = {}, &block)
      new.instance_eval(&block)
    end
  end
end
