# Scopes, and the queries that a model hands to its relation.
module ActiveRecord
  module Querying
    # Each model whose scope is set, with that scope, the innermost first.
    $__scopes = nil
    $__schema_connection = nil

    %i[
      find find_by find_by! find_sole_by take take! sole first first! second third last last! exists? any? many? none?
      second! third! fourth fourth! fifth fifth! second_to_last second_to_last! third_to_last third_to_last! regroup
      extract_associated optimizer_hints
      one? first_or_create first_or_create! first_or_initialize find_or_create_by find_or_create_by!
      find_or_initialize_by create_or_find_by create_or_find_by! destroy_all delete_all update_all touch_all destroy_by
      delete_by find_each find_in_batches in_batches select reselect order reorder in_order_of group limit offset joins
      left_joins left_outer_joins where rewhere invert_where preload eager_load includes from lock readonly and or
      extending having create_with distinct references none unscope merge except only count average minimum maximum sum
      calculate annotate pluck pick ids strict_loading excluding without with with_recursive insert insert! insert_all
      insert_all! upsert upsert_all update update! delete destroy find_by_sql count_by_sql find_signed find_signed!
      find_by_token_for find_by_token_for! authenticate_by
    ].each do |name|
      define_method(name) { |*arguments, **options, &block| all.send(name, *arguments, **options, &block) }
    end

    def all = __current_scope&.__spawn || default_scoped
    def relation = Relation.new(self)
    def unscoped(&block) = block ? relation.scoping(&block) : relation

    def default_scope(body = nil, all_queries: nil, &block)
      # It would keep a record's own UPDATE or DELETE from a row outside the scope.
      Coexec.gap("a scope for `all_queries`") if all_queries
      @__default_scopes = (Coexec.setting(self, :@__default_scopes) || []) + [body || block]
    end

    def __scope_attributes = __current_scope || !__default_scopes.empty? ? all.__attributes : {}

    # A class may define `default_scope` itself.
    def __default_scopes
      return Coexec.setting(self, :@__default_scopes) || [] unless Coexec.overrides?(singleton_class, :default_scope)

      [-> { klass.default_scope }]
    end

    # Associations start from this, and inside `unscoped { }` they too go without the default scope.
    def default_scoped
      return relation if $__scopes && __current_scope&.__bare?

      __default_scopes.inject(relation) { |scope, body| __with_scope(scope) { scope.instance_exec(&body) } || scope }
    end

    def __current_scope
      found = $__scopes&.detect { |model, _| self <= model }
      found && found[1] && (found[0] == self ? found[1] : relation.merge(found[1]))
    end
    alias current_scope __current_scope

    def __with_scope(scope)
      outer = $__scopes
      $__scopes = [[self, scope], *outer]
      yield
    ensure
      $__scopes = outer
    end

    def scope(name, body, &extension)
      Coexec.makes_method(name, body)
      extension &&= Module.new(&extension)
      run = lambda do |start, arguments, options|
        result = body.is_a?(Proc) ? start.instance_exec(*arguments, **options, &body) : body.call(*arguments, **options)
        result ||= start
        extension ? result.extending(extension) : result
      end
      define_singleton_method(name) do |*arguments, **options|
        start = all
        $__scopes ? __with_scope(nil) { run.call(start, arguments, options) } : run.call(start, arguments, options)
      end
    end

    def update_counters(ids, counters) = unscoped.where(primary_key => ids).update_counters(counters)
    def increment_counter(name, ids, **) = update_counters(ids, name => 1)
    alias decrement_counter increment_counter
    def sanitize_sql(given) = given.is_a?(Array) ? Coexec::Statement.new(given[0], given.drop(1)) : given
    alias sanitize_sql_array sanitize_sql
    alias sanitize_sql_for_conditions sanitize_sql
    alias sanitize_sql_for_assignment sanitize_sql

    #: (untyped, *untyped, ?touch: untyped) -> bool
    def reset_counters(id, *, touch: nil)
      unscoped.find(id)
      children = __reflections.values.select(&:collection?)
      parents = children.filter_map(&:klass).flat_map { |model| Coexec.setting(model, :@__counted) || [] }
      (children + parents).each(&:recount)
      update_counters(id, touch: touch).then { true }
    end

    # A migration can change the schema through any model's.
    #: () -> (Connection | Coexec::SchemaConnection)
    def connection = $__schema_connection || Connection.new
    alias lease_connection connection
    def connection_pool = connection
    def establish_connection(*) = connection_pool
    def connection_handler = ConnectionHandler.new
    def with_connection = yield(connection)
    def logger = Rails.logger
    def uncached(*) = yield
    alias cache uncached
    alias connected_to uncached
    alias while_preventing_writes uncached

    def method_missing(name, *arguments, **options, &block)
      finder = name.to_s.match(/\Afind_by_(\w+)(!?)\z/)
      return super unless finder

      pairs = if finder[1].end_with?("_token") && !has_attribute?(finder[1])
                Coexec.unknown
              else
                finder[1].split("_and_").zip(arguments).to_h
              end
      finder[2] == "!" ? find_by!(pairs) : find_by(pairs)
    end
  end

  class Connection
    include Coexec::Direct

    ADAPTERS = { "pg" => "PostgreSQL", "mysql2" => "Mysql2", "sqlite3" => "SQLite", "trilogy" => "Trilogy" }.freeze

    %i[execute exec_query exec_delete exec_update exec_insert query delete update insert select_all select_one
       select_value select_values select_rows query_value query_values].each do |name|
      define_method(name) do |sql, *, **|
        if sql.is_a?(Coexec::Statement)
          Coexec.sql_execute(sql.text, sql.binds)
        else
          Coexec.sql_execute(sql, []) unless sql.is_a?(Relation)
        end
        Coexec.unknown
      end
    end

    def truncate(table, *) = execute("DELETE FROM #{table}")
    def truncate_tables(*tables) = tables.each { |table| truncate(table) }
    def transaction(**options, &block) = Transaction.run(**options, &block)
    def transaction_open? = !!Transaction.current
    def current_transaction = Base.current_transaction
    def with_connection = yield(self)

    %i[pool raw_connection connection lease_connection].each do |name|
      define_method(name) { self }
    end

    def uncached = yield
    alias cache uncached
    alias unprepared_statement uncached
    def quote_table_name(name) = name.to_s
    alias quote_column_name quote_table_name
    def quote(value) = value.nil? ? "NULL" : value.is_a?(Integer) ? value.to_s : "'#{value}'"
    def adapter_name = Coexec.booting? && ADAPTERS.detect { |gem, _| Coexec.gem_version(gem) }&.last || Coexec.text
    def quoted_true = "TRUE"
    def quoted_false = "FALSE"
    inert :quote_string, :quoted_date, gives: :text
    inert :table_exists?, :column_exists?, :data_source_exists?, :index_exists?, :active?, gives: :maybe
    inert :tables, :columns, :indexes, :schema_cache, :database_version, :current_database, :clear_query_cache,
          :verify!, :reconnect!, :cancel,
          :disconnect!, :open_transactions, :type_cast, :db_config, :migration_context,
          :release_connection, :stat, :size, :supports_json?, :changes, :total_changes, :last_insert_row_id
  end

  class ConnectionHandler
    include Coexec::Quiet

    %i[retrieve_connection retrieve_connection_pool establish_connection].each do |name|
      define_method(name) { |*| Base.connection }
    end
  end

  # These reach the database by themselves.
  module Tasks
    module DatabaseTasks
      extend Coexec::Direct
    end
  end

  class FixtureSet
    extend Coexec::Direct
  end

  Coexec.quiet("Arel", "ActiveRecord::Associations::Preloader")
end

#: (String, *untyped, **untyped) -> Coexec::Fragment
def Arel.sql(text, *binds, **named)
  named = named.except(:retryable)
  Coexec::Fragment.new(text, named.empty? ? binds : [named])
end

module Coexec
  # SQL with its binds.
  class Statement
    attr_reader :text, :binds

    def initialize(text, binds)
      @text = text
      @binds = binds
    end
  end

  # What `Arel.sql` gives. Given as a column's value, it is still SQL.
  class Fragment < Statement
    #: () -> String
    def to_s = binds.empty? ? text : Coexec.text

    #: (Symbol, *untyped) -> untyped
    def method_missing(*) = Coexec.unknown
  end
end
