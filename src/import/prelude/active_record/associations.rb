# Declaring associations. What one has loaded is kept in its owner.
module ActiveRecord
  module Associations
    extend ActiveSupport::Concern

    def self.slot(name) = :"@__reflection_#{name}"

    module ClassMethods
      def __reflections = Coexec.setting(self, :@__reflections) || {}
      def reflections = __reflections.stringify_keys

      def reflect_on_association(name)
        Coexec.known?(name) ? Coexec.setting(self, "@__reflection_#{name}") : __reflections[name.to_sym]
      end

      def reflect_on_all_associations(macro = nil)
        __reflections.values.select { |each| macro.nil? || each.macro == macro }
      end

      def belongs_to(name, scope = nil, **options)
        reflection = __associate(:belongs_to, name, scope, options)
        __singular_methods(reflection)
        __watch_key(reflection)
        if options[:default]
          before_validation(association: reflection) do
            association(name).then { |own| own.writer(instance_exec(&options[:default])) if own.reader.nil? }
          end
        end
        after_destroy(association: reflection) { association(name).handle_dependency } if options[:dependent]
        __touch_parent(reflection) if options[:touch]
        before_save(**reflection.when_used) { __autosave_parent(association(name)) }
        __validate_associated(reflection)
        is_required = if options.key?(:required)
                        options[:required]
                      elsif options[:optional].nil?
                        belongs_to_required_by_default
                      else
                        !options[:optional]
                      end
        __require_parent(reflection) if is_required
      end

      def has_one(name, scope = nil, **options)
        reflection = __associate(:has_one, name, scope, options)
        __singular_methods(reflection)
        __watch_middle(reflection)
        if options[:dependent] && !options[:through]
          before_destroy(association: reflection) { association(name).handle_dependency }
        end
        %i[after_create after_update].each do |event|
          send(event, **reflection.when_used) { __autosave_child(association(name)) }
        end
        __touch_one(reflection) if options[:touch]
        __validate_associated(reflection)
        validates_presence_of(name) if options[:required]
      end

      def has_many(name, scope = nil, **options, &extension) = __collection(:has_many, name, scope, options, extension)

      def has_and_belongs_to_many(name, scope = nil, **options, &extension)
        __collection(:has_and_belongs_to_many, name, scope, options, extension)
        @__joins = [*Coexec.setting(self, :@__joins), name.to_sym]
      end

      def delegated_type(role, scope = nil, types:, **options)
        belongs_to(role, options.delete(:scope) || scope, **options, polymorphic: true, types: types)
        reflection = reflect_on_association(role)
        type_column = reflection.foreign_type
        define_singleton_method("#{role}_types") { types.map(&:to_s) }
        define_method("#{role}_class") do
          Coexec.cases(read_attribute(type_column)) do |type|
            (Coexec.data?(type) ? Coexec.any_of(types).to_s : type).constantize
          end
        end
        define_method("#{role}_name") { send("#{role}_class").model_name.singular }
        define_method("build_#{role}") { |attributes = nil| send("#{role}=", send("#{role}_class").new(attributes)) }
        types.map(&:to_s).each do |type|
          plural = type.tableize.tr("/", "_")
          own = plural.singularize
          self.scope(plural, -> { where(type_column => type) })
          define_method("#{own}?") { read_attribute(type_column) == type }
          define_method(own) { send(role) if send("#{own}?") }
          define_method("#{own}_#{options[:primary_key] || :id}") { self[reflection.foreign_key] if send("#{own}?") }
        end
      end

      def __associate(macro, name, scope, options)
        reflection = Reflection.new(self, macro, name, scope, options)
        Coexec.gap("an association whose name is computed") unless Coexec.known?(name)
        instance_variable_set("@__reflection_#{name}", reflection)
        [self, *descendants.select { |each| each.instance_variable_defined?(:@__reflections) }].each do |each|
          each.instance_variable_set(:@__reflections, each.__reflections.merge(reflection.name => reflection))
        end
        holder = @__association_methods || self
        is_single = !reflection.collection?
        holder.define_method(name) do
          if is_single && Coexec.surely?(instance_variable_get(reflection.loaded_slot))
            instance_variable_get(reflection.target_slot)
          else
            association(name).reader
          end
        end
        holder.define_method("#{name}=") { |value| association(name).writer(value) }
        Coexec.writers(:primitive, "#{name}=")
        reflection
      end

      def __singular_methods(reflection)
        name = reflection.name
        holder = @__association_methods || self
        holder.define_method("build_#{name}") { |attributes = nil, &block| association(name).build(attributes, &block) }
        holder.define_method("create_#{name}") do |attributes = nil, &block|
          association(name).create(attributes, false, &block)
        end
        holder.define_method("create_#{name}!") do |attributes = nil, &block|
          association(name).create(attributes, true, &block)
        end
        holder.define_method("reload_#{name}") { association(name).tap(&:reset).reader }
        holder.define_method("reset_#{name}") { association(name).reset }
        holder.define_method("#{name}_changed?") do
          attribute_changed?(reflection.foreign_key) || !!association(name).target&.new_record?
        end
        holder.define_method("#{name}_previously_changed?") { saved_change_to_attribute?(reflection.foreign_key) }
        Coexec.writers(:primitive, "create_#{name}", "create_#{name}!", "build_#{name}", "#{name}_id=")
      end

      def __collection(macro, name, scope, options, extension)
        options = options.merge(extend: [Module.new(&extension), *options[:extend]]) if extension
        reflection = __associate(macro, name, scope, options)
        __watch_middle(reflection)
        ids = "#{name.to_s.singularize}_ids"
        (@__association_methods || self).define_method(ids) { association(name).ids }
        (@__association_methods || self).define_method("#{ids}=") { |given| association(name).ids = given }
        Coexec.writers(:primitive, "#{ids}=")
        Coexec.writers(:collections, name)
        before_destroy(association: reflection) { association(name).handle_dependency } if options[:dependent]
        before_save :__note_whether_new
        %i[after_create after_update].each do |event|
          send(event, **reflection.when_used) { __autosave_children(association(name)) }
        end
        __validate_associated(reflection)
      end

      def __watch_key(reflection)
        __keyed_by(reflection.key_columns, reflection)
        @__counted = (Coexec.setting(self, :@__counted) || []) + [reflection] if reflection.options[:counter_cache]
      end

      def __watch_middle(reflection)
        middle = reflection.through_reflection
        __keyed_by(Array(middle.foreign_key), reflection) if middle&.belongs_to?
      end

      def __keyed_by(columns, reflection)
        columns.each do |column|
          slot = "@__keyed_by_#{column}"
          instance_variable_set(slot, (Coexec.setting(self, slot) || []) + [reflection])
        end
      end

      # Since 7.1 a parent is looked for only if its key is empty or has changed.
      def __require_parent(reflection)
        columns = reflection.key_columns
        is_lazy = Coexec.option_off?(:belongs_to_required_validates_foreign_key, 71)
        test = -> { columns.any? { |column| read_attribute(column).nil? || attribute_changed?(column) } }
        validates_presence_of(reflection.name, always: true, **(is_lazy ? { if: test } : {}))
      end

      def __touch_parent(reflection)
        is_counted = reflection.options[:counter_cache]
        (is_counted ? %i[after_update] : %i[after_create after_update]).each do |event|
          send(event, association: reflection, if: -> { saved_changes? }) do
            next __load_touched(reflection) unless reflection.affects_parent?

            parent = association(reflection.name)
            parent.touch(parent.key_before_save) unless is_counted && saved_change_to_attribute?(parent.keys[0])
          end
        end
        @__touched = (Coexec.setting(self, :@__touched) || []) + [reflection]
        touch = -> { __touch_through(reflection) }
        # To a cascade it is no dependent.
        plain = Reflection.new(self, :belongs_to, reflection.name, nil, {})
        after_destroy(association: plain, &touch) unless is_counted
        after_touch(association: reflection, &touch)
      end

      #: (Reflection) -> void
      def __touch_one(reflection)
        @__touched_children = [*Coexec.setting(self, :@__touched_children), reflection]
        touch = -> { __touch_child(reflection) }
        %i[after_create after_update].each { |event| send(event, if: -> { saved_changes? }, &touch) }
        %i[after_destroy after_touch].each { |event| send(event, &touch) }
        after_create_commit { association(reflection.name).then { |own| own.reset if own.used? && !own.target } }
      end

      def __feels_touch?(from)
        !__waiting_callbacks.empty? || Coexec.overrides?(self, :touch) ||
          __callbacks_for(:touch).any? do |each|
            !each.association ||
              (each.association != from && Coexec.recursive(self, true) { each.association.affects_parent? })
          end
      end
    end

    def association(name)
      Coexec.cases(
        Coexec.known?(name) ? Coexec.setting(self, Associations.slot(name)) : self.class.reflect_on_association(name)
      ) do |reflection|
        reflection ? reflection.association_class.new(self, reflection) : Coexec.anything
      end
    end

    def association_cached?(name) = association(name).loaded?

    # What was loaded by way of a key is forgotten when that changes.
    def __write_key(column)
      if Coexec.known?(column)
        held = Coexec.setting(self, Attributes.slot(:keyed_by, column))&.select do |each|
          instance_variable_get(each.loaded_slot) == true
        end
      end
      return yield if held.nil? || held.empty?

      before = Coexec.read(self, column)
      yield.tap { |after| held.each { |each| association(each.name).reset } unless before == after }
    end

    def __forget_associations
      Coexec.setting(self, :@__reflections)&.each_value do |each|
        association(each.name).reset if instance_variable_defined?(each.target_slot)
      end
    end

    def __association_writers
      all = Coexec.classes(self).first.__reflections.values
      ids = all.select(&:collection?).reject { |each| each.through_reflection? && !each.source_reflection&.belongs_to? }
      ids.map { |each| "#{each.name.to_s.singularize}_ids" } +
        all.map { |each| "#{each.name}_attributes" }.select { |name| respond_to?("#{name}=") }
    end

    def __count_in_parents(event)
      Coexec.setting(self, :@__counted)&.each do |reflection|
        __count_in_loaded(reflection, event)
        reflection.recount
      end
    end

    # A parent that is loaded is counted in itself: it is touched, and refuses if it is destroyed.
    def __count_in_loaded(reflection, event)
      association(reflection.name).then { |own| own.reset unless own.used? } if reflection.validate?
      parent = association(reflection.name).target
      reflection.recount_in(parent) if parent
      is_touched = reflection.affects_parent?
      return unless parent && (is_touched || parent.destroyed?)
      return if event == :update && !saved_change_to_attribute?(reflection.foreign_key)
      return if event == :destroy && destroyed_by_association&.foreign_key == reflection.foreign_key
      return unless read_attribute(reflection.foreign_key)
      raise FrozenError if parent.destroyed? && Coexec.maybe

      parent.run_callbacks(:touch) if is_touched
    end

    def __touch_through(reflection)
      return __load_touched(reflection) unless reflection.affects_parent?

      association(reflection.name).then { |parent| parent.touch(parent.unsaved_old_key) }
    end

    #: (Reflection) -> void
    def __touch_child(reflection)
      child = send(reflection.name)
      child.touch(*[reflection.options[:touch]].grep_v(true)) if child&.persisted?
    end

    # A touch that changes nothing in the spec still leaves the parents loaded.
    def __load_touched(reflection)
      parent = association(reflection.name).load_target
      further = Coexec.setting(reflection.klass, :@__touched)
      Coexec.recursive(parent, nil) { further.each { |each| parent.__load_touched(each) } } if further && parent
    end
  end

  class Association
    include Coexec::Handle

    attr_reader :owner, :reflection

    def self.for(reflection)
      return Apart if reflection.apart?
      return BelongsTo if reflection.belongs_to?
      return Unresolved unless reflection.klass && (!reflection.through_reflection? || reflection.source_reflection)
      return reflection.through_reflection? ? HasOneThrough : HasOne if reflection.has_one?
      return JoinedByModel if reflection.join_model

      reflection.through_reflection? ? HasManyThrough : reflection.macro == :has_many ? HasMany : HasAndBelongsToMany
    end

    def initialize(owner, reflection)
      @owner = owner
      @reflection = reflection
    end

    def options = @reflection.options
    def klass = @reflection.klass
    def target = @owner.instance_variable_get(@reflection.target_slot)
    def loaded? = !!@owner.instance_variable_get(@reflection.loaded_slot)
    def used? = @owner.instance_variable_defined?(@reflection.target_slot)
    def reload = tap { reset.then { load_target } }

    def target=(value)
      @owner.instance_variable_set(@reflection.target_slot, value)
      @owner.instance_variable_set(@reflection.loaded_slot, true)
    end

    def reset
      @owner.instance_variable_set(@reflection.target_slot, nil)
      @owner.instance_variable_set(@reflection.loaded_slot, false)
    end

    # Its owner is being destroyed, and a spec's links go with their ends.
    #: () -> void
    def __lose_links = (reset if used?)

    def scope = (__enclosing_scope || __scope).__setting(:@association, self)

    # From Rails 6, it goes by a relation of its own while that is the current scope, as in a class method.
    #: () -> Relation?
    def __enclosing_scope
      current = klass.__current_scope if $__scopes && Coexec.rails_version >= 60
      current if current&.__of?(self)
    end

    def __scope
      if Coexec.key?(klass, @reflection.foreign_key)
        return @reflection.scope_of_rows(@owner.__row, @owner).create_with(owner_attributes)
      end

      @reflection.scoped(@owner.new_record? ? klass.none : klass.default_scoped.where(owner_attributes), @owner)
    end

    # A row may have been saved with the id that it was given, though its own save has failed.
    #: () -> bool
    def __is_new?
      return false unless @owner.new_record?

      Coexec.gap("the rows of a record that only a key names") if @owner.instance_variable_get(:@__is_named)
      true
    end

    # As it is for an owner that has no id yet.
    def __keyless_scope
      keys = Array(@reflection.foreign_key).to_h { |key| [key, nil] }
      @reflection.scoped(klass.default_scoped.where(owner_attributes.merge(keys)), @owner)
    end

    # What a child holds to be its owner's.
    def owner_attributes
      key = @reflection.foreign_key
      by_row = Coexec.key?(klass, key) && !(options[:primary_key] && @reflection.borrows_key?)
      return { key => @owner.id_in_database } if by_row && !options[:as]

      keys = Array(key)
      values = if by_row
                 [@owner.id_in_database]
               else
                 Array(options[:primary_key] || @owner.class.primary_key).map { |name| @owner[name] }
               end
      pairs = keys.zip(values).to_h
      options[:as] ? pairs.merge(@reflection.type => @owner.class.polymorphic_name) : pairs
    end

    def adopt(record) = owner_attributes.each { |name, value| record.write_attribute(name, value) }

    def set_inverse(record, is_loading = false)
      inverse = @reflection.inverse_of
      return unless inverse && !inverse.collection? && record.is_a?(inverse.active_record)

      record.association(inverse.name).inversed_from(@owner, is_loading)
    end

    # As one of its own relations uses it to make a record.
    #: (Relation) -> Association
    def __for(query) = dup.tap { |copy| copy.instance_variable_set(:@query, query) }

    # Whether its records would raise on being destroyed, as their counter is in an owner that is frozen.
    #: () -> boolish
    def __counts_in_destroyed? = @reflection.inverse_of&.options&.[](:counter_cache) && @owner.destroyed?

    #: (Base) -> boolish
    def __owns?(record) = @reflection.inverse_of && owner_attributes.all? { |name, value| record[name] == value }

    def inversed_from(record, _is_loading) = self.target = record

    def build_record(attributes)
      given = attributes&.__pairs || {}
      names = given.__certain_keys.keys.map(&:to_s)
      scoped = (@query || __enclosing_scope || __scope).__attributes
      __new_record(attributes) do |record|
        # But for its key, the scope leaves alone what has been given, or changed by a default scope or a writer.
        shared = scoped.select do |name, _|
          __forced_columns.include?(name) ||
            (!names.include?(name) && (!given.__open? || Coexec.maybe) &&
              !(record.has_attribute?(name) && Coexec.changed?(record, name)))
        end
        record.__assign_in_order(shared)
        set_inverse(record)
        yield record if block_given?
      end
    end

    #: () -> Array[String]
    def __forced_columns = [*@reflection.foreign_key, *@reflection.type]

    #: (untyped) { (Base) -> void } -> Base
    def __new_record(attributes, &) = @query ? @query.__new(klass, attributes, &) : klass.new(attributes, &)

    def check_type(record)
      if Coexec.can_write?(record) && Coexec.data?(record)
        return Coexec.gap_in("a value whose class is not known, for `#{@reflection.name}`", @owner, klass)
      end

      raise AssociationTypeMismatch unless record.is_a?(klass)
    end

    # One whose class is nowhere to be found.
    class Unresolved < Association
      def reader = Coexec.anything
      def target = nil
      def load_target = reader
      def ids = Coexec.unknown
      def method_missing(*) = Coexec.gap("the association `#{@reflection.name}`, whose class is not in the application")
    end
  end
end
