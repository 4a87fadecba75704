# What an association's declaration says.
module ActiveRecord
  class Reflection
    include ThroughScope
    include Counters

    OPTIONS = %i[
      class_name foreign_key primary_key foreign_type as through source source_type polymorphic dependent autosave
      validate inverse_of optional required default touch counter_cache join_table association_foreign_key extend
      before_add after_add before_remove after_remove strict_loading index_errors disable_joins ensuring_owner_was
      anonymous_class types deprecated query_constraints
    ].freeze
    DEPENDENTS = [
      nil, false, :destroy, :destroy_async, :delete, :delete_all, :nullify, :restrict_with_error,
      :restrict_with_exception
    ].freeze

    UNNARROWING = %i[order reorder includes preload eager_load readonly distinct sql].freeze

    attr_reader :active_record, :macro, :name, :scope, :options, :at, :slots

    def initialize(owner, macro, name, scope, options)
      @active_record = owner
      @macro = macro
      @name = name.to_sym
      @scope = scope
      @options = options
      @at = Coexec.here
      @slots = %w[target loaded updated ids given keyless awaits].map { |part| :"@__#{name}_#{part}" }
      Coexec.gap("an option of `#{name}` that is not known") unless options.keys.all? { |key| OPTIONS.include?(key) }
    end

    def belongs_to? = macro == :belongs_to
    def has_one? = macro == :has_one
    def collection? = !belongs_to? && !has_one?
    def polymorphic? = !!options[:polymorphic]
    def through_reflection? = !!options[:through]
    def through_reflection = (active_record.reflect_on_association(options[:through]) if through_reflection?)
    def validate? = options[:validate].nil? ? !!options[:autosave] || collection? : options[:validate]
    def plural_name = name.to_s.pluralize
    def table_name = klass.table_name

    def class_name
      options[:class_name]&.to_s ||
        (through_reflection? ? klass.name : (collection? ? name.to_s.singularize : name.to_s).camelize)
    end

    def foreign_type = (options[:foreign_type] || "#{options[:as] || name}_type").to_s
    def type = (foreign_type if options[:as])
    def key_columns = [*foreign_key, *(foreign_type if polymorphic?)]
    def nullified = { foreign_key => nil, **(type ? { type => nil } : {}) }
    def association_foreign_key = (options[:association_foreign_key] || class_name.foreign_key).to_s
    def association_primary_key = (options[:primary_key] || klass.primary_key).to_s
    def active_record_primary_key = (options[:primary_key] || active_record.primary_key).to_s

    def association_class = @association_class || Association.for(self)
    def when_used = { association: self, slot: slots[0] }
    # Whether its rows are just those that its key leads to.
    def plain? = @is_plain
    def target_slot = slots[0]
    def loaded_slot = slots[1]
    def extensions = Array.wrap(options[:extend])

    # What is worked out from other models is kept once all are loaded.
    def settle
      @klass = klass unless polymorphic?
      @foreign_key = foreign_key
      @inverse = [inverse_of]
      @join_model = [join_model]
      @association_class = association_class
      @is_plain = !polymorphic? && !through_reflection? && !scope && extensions.empty? && !!klass &&
                  klass.__default_scopes.empty? && !options[:primary_key]
      @affects_parent = affects_parent?
      @counters = counters
      __guard_counter if belongs_to? && !polymorphic? && Coexec.rails_version < 71
      @may_take_off = may_take_off?
    end

    def klass
      return @klass if @klass
      return options[:anonymous_class] if options[:anonymous_class]
      if through_reflection? && !options[:class_name]
        return source_reflection&.then { |source| source.polymorphic? ? __model(options[:source_type]) : source.klass }
      end

      __model(class_name) || (collection? && !options[:class_name] ? __model(name.to_s.chop.camelize) : nil)
    end

    def __model(name)
      constant = active_record.__constant(name.to_s) if Coexec.known?(name)
      constant.then { |found| found.__heir || found if found.is_a?(Class) && found < Base }
    end

    def apart? = !polymorphic? && !!klass&.__apart?

    def source_reflection
      middle = through_reflection&.then { |own| own.klass unless own.polymorphic? }
      names = options[:source] ? [options[:source]] : [name.to_s.singularize, name]
      names.filter_map { |each| middle&.reflect_on_association(each) }.first
    end

    def foreign_key
      return @foreign_key if @foreign_key

      given = options[:foreign_key] || options[:query_constraints]
      return given.is_a?(Array) ? given.map(&:to_s) : given.to_s if given
      return "#{name}_id" if belongs_to?
      return "#{options[:as]}_id" if options[:as]
      return source_reflection&.foreign_key if through_reflection?

      if options[:inverse_of] && Coexec.rails_version >= 71
        inverse = klass&.reflect_on_association(options[:inverse_of])
      end
      inverse&.belongs_to? ? inverse.foreign_key : active_record.name.foreign_key
    end

    def join_table
      return options[:join_table].to_s if options[:join_table]

      [active_record.table_name, klass.table_name].sort.then do |names|
        Coexec::SchemaConnection.new.join_table_name(*names)
      end
    end

    # The application's own model of the join table, if it has one.
    #: () -> Class?
    def join_model
      return @join_model[0] if @join_model
      return unless macro == :has_and_belongs_to_many && klass

      Coexec.models.detect { |each| each.table_name == join_table }&.base_class
    end

    #: () -> bool
    def narrowed? = !!scope && !(Coexec.calls_in(scope) - UNNARROWING).empty?

    #: () -> bool
    def may_be_distinct? = !!scope && Coexec.calls_in(scope).include?(:distinct)

    # Whether its scope may `unscope` or `rewhere`.
    #: () -> bool
    def may_take_off?
      return @may_take_off unless @may_take_off.nil?

      !!scope && !!klass && !(Coexec.calls_in(scope) - UNNARROWING - %i[where not]).empty?
    end

    def inverse_of(model = nil)
      return @inverse[0] if @inverse && !model
      return if macro == :has_and_belongs_to_many

      model ||= klass unless polymorphic?
      unless options[:inverse_of].nil?
        return options[:inverse_of] && model&.reflect_on_association(options[:inverse_of]) || nil
      end
      return if polymorphic? || !model || !__guessable?(Coexec.option(:automatic_scope_inversing, since: 70))

      guess = (options[:as] || active_record.name.demodulize.underscore).to_s
      plural = guess.pluralize if Coexec.option(:automatically_invert_plural_associations)
      found = model.reflect_on_association(guess) || (plural && model.reflect_on_association(plural))
      return unless found && found != self && found.foreign_key == foreign_key

      found if model <= found.active_record && found.__guessable?(false)
    end

    # The same for one of its records, on whose class a polymorphic one's depends.
    #: (Base) -> Reflection?
    def inverse_in(record) = polymorphic? ? options[:inverse_of] && inverse_of(record.class) : inverse_of

    def __guessable?(allows_scope)
      options[:inverse_of] != false && !through_reflection? && !options[:foreign_key] && (!scope || allows_scope)
    end

    # Whether its rows hold its owner's id in a key of their own, and depend on nothing else of the owner.
    def direct?
      %i[has_many has_one].include?(macro) && !through_reflection? && !!klass &&
        foreign_key.is_a?(String) && !options[:primary_key] &&
        (!scope || scope.arity == 0) && Coexec.schema_has?(klass.table_name, foreign_key) && foreign_key != "id" &&
        !options[:before_remove] && !options[:after_remove]
    end

    # Whether saving or destroying its owner does something to the parent that matters.
    def affects_parent?
      return @affects_parent unless @affects_parent.nil?
      return false unless belongs_to? && options[:touch]

      options[:touch] != true || polymorphic? || !klass ||
        [klass, *klass.descendants].any? { |each| each.__feels_touch?(self) }
    end

    # A scope runs on a relation with no conditions, and what it gives is merged in.
    def scoped(relation, owner = nil)
      relation = __merge_scope(relation, owner) if scope
      extensions.empty? ? relation : relation.extending(extensions)
    end

    #: (Relation, Base?) -> Relation
    def __merge_scope(relation, owner)
      start = relation.__setting(:@__conditions, [])
      start.instance_variable_set(:@__unscoped, nil)
      own = start.instance_exec(*(scope.arity == 0 ? [] : [owner]), &scope)
      return relation unless own

      own = Coexec.data?(own) || !own.is_a?(Relation) ? start.__with(Conditions::Opaque.new) : own.__spawn
      relation = relation.__unscope(own.__unscoped) if own.__unscoped
      path, others = relation.__conditions.partition(&:path?)
      own.__setting(:@__conditions, path + own.__laid_over(others, __keys_in(relation.klass)))
    end

    # The columns of a model by which its rows are found.
    #: (Class) -> Array[String]
    def __keys_in(model)
      return [] if through_reflection? || macro == :has_and_belongs_to_many

      belongs_to? ? Array(options[:primary_key] || model.primary_key).map(&:to_s) : [*foreign_key, *type]
    end

    # Whether it matches a column of its owner against a key that leads to another model.
    #: () -> bool
    def borrows_key?
      return false if belongs_to? || !options[:primary_key] || through_reflection? || !klass
      return false if active_record_primary_key == active_record.primary_key

      klass.__reflections.values.none? do |each|
        each.belongs_to? && each.foreign_key == foreign_key &&
          (each.polymorphic? ? !!type : each.klass&.base_class == active_record.base_class) &&
          each.options[:primary_key].to_s == active_record_primary_key
      end
    end

    # Its rows, for all of some owners' rows. `is_own` says that those are just the row of `owner`.
    #: (untyped, ?Base?, ?bool) -> Relation
    def scope_of_rows(rows, owner = nil, is_own = !owner.nil?, is_source: false)
      if through_reflection?
        return __through_scope(rows, owner, through_reflection.scope_of_rows(rows, owner, is_own), is_source: is_source)
      end

      model = klass
      keys = __keys_in(model)
      found = if join_model
                -> { __joined_by_model(rows) if !is_own || owner.new_record? || Coexec.some?(rows) }
              elsif macro == :has_and_belongs_to_many
                # The rows of a join table may outlive an end, which a spec's links don't.
                -> { Coexec.joined(active_record, name, rows) if !is_own || owner.new_record? || Coexec.some?(rows) }
              elsif belongs_to?
                -> { Coexec.follow(active_record, foreign_key, rows) }
              elsif options[:primary_key] && borrows_key?
                -> { __matching_rows(rows, (owner if is_own)) }
              else
                -> { Coexec.referrers(model, foreign_key, rows) }
              end
      relation = is_source ? model.unscoped : model.default_scoped
      is_linked = macro == :has_and_belongs_to_many
      relation = relation.__setting(:@repeats, true) if join_model || (is_linked && $__has_doubled_link)
      relation = relation.__guarding([name]) if is_linked
      kind, columns = is_linked ? [Conditions::InJoinTable, __link] : [Conditions::Keyed, keys]
      key = kind.new(columns) { found.call || Coexec.subset(Coexec.rows(model)) }
      scoped(relation.__setting(:@__conditions, relation.__conditions_without(keys) + [key]), owner)
    end

    # The column of its join table that holds its owner's id.
    #: () -> Array[String]
    def __link = ["#{join_table}.#{foreign_key}"]

    #: (untyped) -> untyped
    def __joined_by_model(rows)
      links = Coexec.referrers(join_model, foreign_key, rows)
      Coexec.follow(join_model, association_foreign_key, links) if links
    end

    #: (untyped, Base?) -> untyped
    def __matching_rows(rows, owner)
      column = active_record_primary_key
      owners = active_record.unscoped.__with(Conditions::Among.new { rows })
      values = owner ? [owner[column]] : owners.pluck(column)
      klass.unscoped.where(foreign_key => values.compact).then { |all| type ? all.having : all }.__rows
    end

    def describe
      key = foreign_key unless borrows_key?
      known = ->(value) { value.to_s if value && Coexec.known?(value) }
      targets = polymorphic? ? __listed_types : [klass].compact.reject(&:__apart?)
      {
        name: name, kind: macro, at: at, is_through: through_reflection?, is_scoped: !!scope,
        is_narrowed: narrowed?,
        is_read: polymorphic? || !!klass, targets: targets.map(&:name), foreign_key: known.call(key),
        foreign_type: (known.call(foreign_type) if polymorphic? || options[:as]),
        primary_key: known.call(options[:primary_key]),
        join_table: (known.call(join_table) if macro == :has_and_belongs_to_many && klass)
      }
    end

    def __listed_types
      lists = active_record.validators_on(foreign_type.to_sym).map { |each| each.options[:in] }.grep(Array)
      through = Coexec.models.flat_map { |model| model.__reflections.values }
                      .select { |each| each.options[:source_type] && each.source_reflection == self }
      names = [*options[:types], *lists.flatten, *through.map { |each| each.options[:source_type] }]
      names.filter_map { |each| __model(each) if Coexec.known?(each) }
    end
  end
end
