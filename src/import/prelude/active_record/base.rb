# A model: its table, its place among its relatives, and what the spec is told of it.
module ActiveRecord
  class Column
    attr_reader :name

    #: (String, String) -> void
    def initialize(table, name)
      @name = name
      @types, @null = Coexec.column(table, name)
    end

    #: () -> untyped
    def type = @types.nil? || @types.empty? ? Coexec.unknown : Coexec.any_of(@types)

    #: () -> bool
    def null = @types ? @null : Coexec.maybe

    #: (*untyped) -> untyped
    def method_missing(*) = Coexec.unknown
  end

  class Base
    include Coexec::Handle
    extend Coexec::Handle
    extend ActiveModel::Callbacks
    extend ActiveModel::Translation
    include ActiveModel::AttributeAssignment
    include ActiveModel::Conversion
    include ActiveModel::Serialization
    include ActiveModel::Validations
    include Validations
    include Attributes
    include Persistence
    include Transactions
    include Associations
    include Autosave
    include NestedAttributes
    extend Enum
    extend Querying

    define_model_callbacks :save, :create, :update, :destroy
    define_model_callbacks :initialize, :find, :touch, only: :after

    class << self
      attr_writer :table_name, :primary_key, :inheritance_column, :table_name_prefix, :table_name_suffix,
                  :pluralize_table_names, :belongs_to_required_by_default, :ignored_columns, :locking_column
      attr_accessor :abstract_class

      def inherited(subclass)
        # Rails' own methods for attributes and associations, below all that the class mixes in.
        %i[@__attribute_methods @__association_methods].each do |slot|
          subclass.include(subclass.instance_variable_set(slot, Coexec.own_module))
        end
      end

      def __mixing_outside(other) = Coexec.gap("`#{other.name}`, which is not in the application")
      def primary_abstract_class = self.abstract_class = true
      def abstract_class? = self == Base || @abstract_class == true || name == "ApplicationRecord"
      def base_class = superclass.abstract_class? ? self : superclass.base_class
      def base_class? = base_class == self
      def descends_from_active_record? = base_class? || !has_attribute?(inheritance_column)
      def sti_name = name
      def polymorphic_name = base_class.name
      def ignored_columns = Coexec.setting(self, :@ignored_columns) || []

      def inheritance_column
        if instance_variable_defined?(:@inheritance_column)
          @inheritance_column&.to_s
        elsif self == Base
          "type"
        else
          superclass.inheritance_column
        end
      end

      def locking_column = (Coexec.setting(self, :@locking_column) || "lock_version").to_s

      def primary_key
        Coexec.setting(self, :@primary_key).then do |key|
          key.is_a?(Array) ? key : key&.to_s || Coexec.primary_key(table_name)
        end
      end

      def table_name_prefix = Coexec.setting(self, :@table_name_prefix) || Coexec.option(:table_name_prefix) || ""
      def table_name_suffix = Coexec.setting(self, :@table_name_suffix) || Coexec.option(:table_name_suffix) || ""
      def quoted_table_name = table_name
      def table_exists? = Coexec.schema_has?(table_name)
      def column_names = (Coexec.columns(table_name) || Coexec.unknown.to_a) - ignored_columns.map(&:to_s)
      def columns = column_names.map { |name| Column.new(table_name, name) }
      def columns_hash = Coexec.booting? ? columns.to_h { |each| [each.name, each] } : Coexec.unknown
      def attribute_names = column_names
      def has_attribute?(name) = column_names.include?(name.to_s)
      def __history? = false
      def __heir = nil
      def __apart? = false
      def __hides_rows? = false
      def __unique_among = unscoped

      def belongs_to_required_by_default
        own = Coexec.setting(self, :@belongs_to_required_by_default)
        own.nil? ? Coexec.option(:belongs_to_required_by_default, since: 50) : own
      end

      def table_name
        return @__table_name if @__table_name
        return @table_name.to_s if @table_name
        return if self == Base

        superclass.table_name || (__usual_table_name unless abstract_class?)
      end

      def __usual_table_name
        own = name.demodulize.underscore
        settings = [Coexec.setting(self, :@pluralize_table_names), Coexec.option(:pluralize_table_names)]
        own = own.pluralize unless settings.include?(false)
        outer = module_parent
        own = "#{outer.table_name.singularize}_#{own}" if outer < Base && !outer.abstract_class?
        prefix, suffix = %i[table_name_prefix table_name_suffix].map do |affix|
          holder = module_parents.detect { |each| each != Object && each.singleton_class.method_defined?(affix) }
          (holder || self).send(affix)
        end
        "#{prefix}#{own}#{suffix}"
      end

      def validates_associated(*names, **options)
        validates_with(Validations::AssociatedValidator, **options, attributes: names)
      end

      # A presence or a uniqueness that holds for every save is an invariant.
      def __declare_rule(validator, options)
        is_uniqueness = validator.is_a?(Validations::UniquenessValidator)
        return unless Coexec.certain? && [nil, :save].include?(options[:on]) && !options[:except_on]
        return unless is_uniqueness || (validator.is_a?(ActiveModel::Validations::PresenceValidator) &&
                                        !options[:allow_nil] && !options[:allow_blank])

        callback = options[:always] ? nil : __callbacks_for(:validate).last
        validator.attributes.each do |name|
          rule = {
            number: Coexec.rules.size, at: Coexec.here, is_uniqueness: is_uniqueness, allows_nil: !!options[:allow_nil],
            allows_blank: !!options[:allow_blank],
            names: [name, *(is_uniqueness ? options[:scope] : nil)].map { |each| __column_for(each) },
            has_condition: !(callback.nil? || callback.conditions.empty?) || !!options[:conditions] ||
                           (is_uniqueness && __hides_rows?)
          }
          next unless rule[:names].all? { |each| Coexec.known?(each) } &&
                      rule.values_at(:allows_nil, :allows_blank).all? { |each| Coexec.known?(each) }

          Coexec.rules << [self, rule, validator, callback]
        end
      end

      def __validation_applies(number, row)
        _, _, validator, callback = Coexec.rules[number]
        record = Coexec.record(self, row)
        callback.applies?(record) &&
          (!validator.is_a?(Validations::UniquenessValidator) ||
            validator.__narrowed(__unique_among, record).__holds?(row))
      end

      # What is worked out once all is loaded.
      def __settle
        Cascade.survey(self)
        self.partial_updates = false if Coexec.options.values_at("partial_updates", "partial_writes").include?(false)
        @__watches_loads = [self, *descendants].any? do |each|
          %i[find initialize].any? { |event| !each.__callbacks_for(event).empty? }
        end
      end

      def __describe
        is_running = ->(rule) do
          [self, *descendants].all? { |each| each.__callbacks_for(:validate).any? { |own| own.filter == rule[2] } }
        end
        {
          table: table_name, inheritance_column: inheritance_column,
          primary_key: (primary_key unless primary_key.is_a?(Array)),
          is_history: __history?, has_default_scope: !__default_scopes.empty?,
          associations: __reflections.values.map(&:describe),
          enums: defined_enums.filter_map do |name, pairs|
            { column: name, members: pairs.to_a } if pairs.__known? && pairs.all? { |pair| Coexec.known?(pair[0]) }
          end,
          validations: Coexec.rules.select { |rule| self <= rule[0] && is_running.call(rule) }.map { |rule| rule[1] }
        }
      end

      #: (*Symbol) -> void
      def query_constraints(*) = Coexec.gap("`query_constraints`, by which a record's own writes find its row")

      #: (boolish) -> void
      def partial_updates=(is_on)
        @__updates_all = !is_on
      end
      alias partial_writes= partial_updates=

      inert :strict_loading_by_default, gives: :maybe
      inert :connects_to, :reset_column_information, :strict_loading_by_default=,
            :implicit_order_column=, :filter_attributes=, :filter_attributes, :include_root_in_json=, :sequence_name=,
            :cache_versioning=, :logger=, :record_timestamps=, :record_timestamps, :store_full_sti_class=,
            :time_zone_aware_attributes=, :lock_optimistically=, :attributes_for_inspect=,
            :partial_inserts=, :default_timezone, :encrypts,
            :content_columns, :column_defaults, :type_for_attribute, :attribute_types, :arel_table,
            :connection_db_config, :configurations, :connection_config, :connected?, :sanitize_sql_like,
            :signed_id_verifier, :sanitize_sql_for_order, :lookup_ancestors,
            :skip_time_zone_conversion_for_attributes=, :attribute_method_suffix, :clear_active_connections!,
            :current_role, :current_shard,
            :to_param
    end

    def ==(other)
      return false unless other.is_a?(Base)
      return Coexec.same?(self, other) unless new_record? || other.new_record?

      # One that isn't saved may have been given an id.
      equal?(other) || (!id.nil? && !other.id.nil? && Coexec.maybe)
    end
    alias eql? ==
    def blank? = false
    def to_param = id&.to_s
    def model_name = self.class.model_name
    def logger = Rails.logger
    def table_name_prefix = self.class.table_name_prefix
    def table_name_suffix = self.class.table_name_suffix
    def __splat = [self]
    inert :cache_key, :cache_key_with_version, :cache_version, :signed_id, gives: :text

    #: (Symbol, **untyped) ?{ () -> untyped } -> void
    def self.generates_token_for(purpose, **, &block)
      @__tokens = (Coexec.setting(self, :@__tokens) || {}).merge(purpose => block)
    end

    # Only a block that may write is followed.
    #: (Symbol) -> String
    def generate_token_for(purpose)
      block = Coexec.setting(self, :@__tokens)&.fetch(purpose, nil)
      instance_eval(&block) if Coexec.can_write?(block)
      Coexec.text
    end

    inert :to_gid_param, :column_for_attribute, :type_for_attribute
    %i[to_global_id to_gid to_sgid to_signed_global_id].each { |name| define_method(name) { |*| Coexec::Locator.new } }
    inert :current_time_from_proper_timezone, gives: :time
    inert :strict_loading!, :attribute_for_inspect
  end
end

module Coexec
  @rules = []

  # Each presence and uniqueness: its class, what the spec is told, its validator and its callback.
  def self.rules = @rules

  def self.models
    ActiveRecord::Base.descendants.select { |each| each.name && !each.__prelude? && !each.abstract_class? }
  end

  writers :primitive, :save, :save!, :destroy, :destroy!, :destroy_all, :destroy_by, :delete_all, :delete_by, :update!,
          :update_all, :update_attribute, :update_attribute!, :update_attributes, :update_attributes!, :update_column,
          :update_columns, :update_counters, :increment!, :decrement!, :toggle!, :increment_counter, :decrement_counter,
          :touch, :touch_all, :create, :create!, :insert!, :insert_all, :insert_all!, :upsert, :upsert_all,
          :find_or_create_by, :find_or_create_by!, :create_or_find_by, :create_or_find_by!, :first_or_create,
          :first_or_create!, :mark_for_destruction, :exec_delete, :exec_update, :exec_insert, :assign_attributes,
          :write_attribute
  writers :ambiguous, :delete, :update, :insert, :clear, :<<, :push, :concat, :replace, :execute, :exec_query
  writers :per_copy, :@__enlisted_in, :@__deferred_in, :@__prepared_in, :@__event, :@__save_event
  writers :collections, :where, :all, :unscoped, :class, :connection, :lease_connection
end
