# Making, saving and destroying one record.
module ActiveRecord
  module Persistence
    $__untouched = nil

    extend ActiveSupport::Concern

    module ClassMethods
      def new(attributes = nil, &block)
        return Coexec.anything if Coexec.booting?

        if attributes.is_a?(Hash) && __has_subtypes?
          wanted = attributes[inheritance_column] || attributes[inheritance_column.to_sym]
        end
        return super unless wanted.present?

        blank = Coexec.cases(wanted) do |type|
          (Coexec.known?(type) ? type.to_s.constantize : Coexec.any_of([self, *descendants])).allocate
        end
        blank.tap do |record|
          record.send(:initialize, attributes.except(inheritance_column, inheritance_column.to_sym), &block)
        end
      end

      def build(attributes = nil, &block)
        attributes.is_a?(Array) ? attributes.map { |each| new(each, &block) } : new(attributes, &block)
      end

      def create(attributes = nil, &block) = __each_new(attributes, block, &:save)
      def create!(attributes = nil, &block) = __each_new(attributes, block, &:save!)

      def __has_subtypes?
        !descendants.empty? && !!inheritance_column && Coexec.schema_has?(table_name, inheritance_column)
      end

      def __each_new(attributes, block, &save)
        is_list = attributes.is_a?(Array) && !Coexec.data?(attributes)
        is_list ? attributes.map { |each| new(each, &block).tap(&save) } : new(attributes, &block).tap(&save)
      end

      def __watches_loads? = @__watches_loads

      # What a job finds for a record that it was given.
      def __any = unscoped.take!
      def instantiate(*) = __any
      def suppress = Coexec.gap("`suppress`").then { yield }

      #: () { () -> untyped } -> untyped
      def no_touching
        outer = $__untouched
        $__untouched = [self, *outer]
        yield
      ensure
        $__untouched = outer
      end
    end

    def initialize(attributes = nil)
      model = self.class
      Coexec.setting(self, :@__defaults)&.each do |name, value|
        write_attribute(name, value.is_a?(Proc) ? value.call : value)
      end
      unless model.base_class? || !model.inheritance_column
        Coexec.write_saved(self, model.inheritance_column, model.sti_name)
      end
      __assign_in_order(model.__scope_attributes)
      assign_attributes(attributes)
      yield self if block_given?
      run_callbacks(:initialize)
    end

    def __loaded
      run_callbacks(:find) if Coexec.setting(self, :@__on_find)
      run_callbacks(:initialize) if Coexec.setting(self, :@__on_initialize)
      self
    end

    def new_record? = @__row.nil?
    def destroyed? = !!@__destroyed
    def persisted? = !new_record? && !destroyed?
    def previously_new_record? = !!@__was_new && !(destroyed? && Coexec.patched?(70 => 7))
    def previously_persisted? = !new_record? && destroyed?
    def frozen? = destroyed?
    def clone(**) = super.tap { Coexec.gap("a clone of a record, which shares its attributes") }
    def readonly? = !!@__readonly
    def readonly! = @__readonly = true
    def __row = @__row || Coexec.no_rows

    def valid?(context = nil)
      Coexec.recursive(self, Coexec.maybe) { super(context || (new_record? ? :create : :update)) }
    end

    def validate!(context = nil) = valid?(context) || raise(RecordInvalid.new(self))

    # Each record that `self` may be is taken apart, or what it has been assigned would be lost among them.
    def save(validate: true, context: nil, **, &block) = Coexec.cases(self) { _1.__save(validate, context, &block) }
    def save!(validate: true, context: nil, **, &block) = Coexec.cases(self) { _1.__save!(validate, context, &block) }

    def __save(validate, context, &block)
      __with_status { (validate == false || valid?(context)) && __save_unless_invalid(&block) }
    end

    def __save!(validate, context, &block)
      __with_status do
        raise RecordInvalid.new(self) unless validate == false || valid?(context)

        create_or_update(&block) || raise(RecordNotSaved.new(self))
      end
    end

    def __save_unless_invalid(&block)
      create_or_update(&block)
    rescue RecordInvalid
      false
    end

    def create_or_update(**, &block)
      Coexec.recursive(self, true) do
        Coexec.with_variable(self, :@__saving_new, !!@__saving_new) do
          run_callbacks(:save) do
            raise ReadOnlyRecord if readonly?

            !destroyed? && (new_record? ? _create_record(&block) : _update_record(&block)) != false
          end
        end
      end
    end

    def _create_record
      __stamp("created_at", "created_on", "updated_at", "updated_on")
      run_callbacks(:create) do
        __insert
        __count_in_parents(:create)
        yield self if block_given?
        true
      end
    end

    def __insert
      values = Coexec.changes(self)
      # With partial inserts, a column that counts as unchanged gets its default.
      @__incremented&.each { |name| values = values.except(name) if Coexec.maybe }
      row = Coexec.insert(self, values)
      __saved(true)
      Coexec.load(self, row, false)
      __done(:create)
    end

    def _update_record
      __stamp("updated_at", "updated_on") if __stamp_matters? && changed?
      run_callbacks(:update) do
        raise StaleObjectError if __versioned? && Coexec.maybe

        Coexec.gap_in("a save that writes unchanged columns", self) if Coexec.setting(self, :@__updates_all)
        Coexec.update(self, @__row, Coexec.changes(self).except(*__left_out))
        __saved(false)
        __done(:update, Coexec.some?(@__row) || Coexec.maybe)
        __count_in_parents(:update)
        yield self if block_given?
        true
      end
    end

    def __versioned? = has_attribute?(Coexec.setting(self, :@locking_column) || "lock_version")

    def __stamp(*names)
      names.each do |name|
        next unless has_attribute?(name)

        Coexec.write(self, name, Coexec.time) if @__row ? !Coexec.changed?(self, name) : read_attribute(name).nil?
      end
    end

    # To a rule, or to a callback that asks what is about to change.
    #: () -> boolish
    def __stamp_matters?
      %w[updated_at updated_on].any? { |name| Coexec.kept?(self, name) } ||
        Coexec.setting(self, :@__on_update)&.any? { |each| each.kind != :after && !each.association }
    end

    def __saved(was_new)
      Coexec.mark_saved(self)
      @__has_saved = true
      @__will_change = false if @__will_change
      @__was_new = was_new
    end

    def update(attributes) = __with_status { assign_attributes(attributes).then { save } }
    alias update_attributes update
    def update!(attributes) = __with_status { assign_attributes(attributes).then { save! } }
    alias update_attributes! update!
    def update_attribute(name, value) = __assign(__writable(name), value).then { save(validate: false) }
    def update_attribute!(name, value) = __assign(__writable(name), value).then { save!(validate: false) }
    def update_column(name, value, **options) = update_columns(name => value, **options)

    def update_columns(attributes)
      raise ActiveRecordError unless persisted?
      raise ReadOnlyRecord if readonly? && Coexec.patched?(70 => 3)

      Coexec.setting(self, :@__before_update_columns)&.call
      pairs = attributes.__pairs.transform_keys { |name| Coexec.classes(self).first.__column_for(name) }
      pairs = __with_stamps(pairs) if Coexec.rails_version >= 81 && pairs.__certain_keys.key?("touch")
      pairs.each_key { |name| __writable(name) } if __has_readonly?
      pairs.__certain_keys.each { |name, value| __write_saved(name, value) }
      __columns.each { |name| __write_saved(name, Coexec.unknown) if Coexec.maybe } if pairs.__open?
      __update_at_once(pairs)
      Coexec.some?(@__row)
    end

    #: () -> boolish
    def __has_readonly? = Coexec.setting(self, :@__readonly) || Coexec.setting(self, :@__maybe_readonly)

    #: (untyped) -> boolish
    def __readonly?(name)
      return Coexec.maybe unless Coexec.known?(name)

      Coexec.setting(self, :@__readonly)&.include?(name.to_s) ||
        (Coexec.setting(self, :@__maybe_readonly)&.include?(name.to_s) && Coexec.maybe)
    end

    #: (untyped) -> untyped
    def __writable(name) = __has_readonly? && __readonly?(name) ? raise(ActiveRecordError) : name

    # If the database refuses them, the record holds values that its row doesn't, and takes them for saved.
    #: (Hash[String, untyped]) -> void
    def __update_at_once(pairs)
      Coexec.update(self, @__row, pairs)
    ensure
      @__refused = [*@__refused, *pairs.__certain_keys.keys] if Coexec.leaving == :raised
    end

    #: () -> Array[String]
    def __left_out = [*Coexec.setting(self, :@__readonly), *@__refused&.reject { |name| Coexec.changed?(self, name) }]

    #: (Hash[String, untyped]) -> Hash[String, untyped]
    def __with_stamps(pairs)
      names = pairs["touch"] ? __stamped_by_touch(Array(pairs["touch"]).grep_v(true).grep_v(Hash)) : []
      names.index_with { Coexec.time }.merge(pairs.except("touch"))
    end

    #: (String, untyped) -> void
    def __write_saved(name, value) = __write_key(name) { Coexec.write_saved(self, name, value) }

    def increment(name, _by = 1) = tap { self[name] = Coexec.number }
    alias decrement increment
    def toggle(name) = tap { self[name] = !send("#{name}?") }
    def toggle!(name) = toggle(name).update_attribute(name, self[name])

    def increment!(name, _by = 1, touch: nil)
      raise ActiveRecordError if Coexec.rails_version >= 81 && !persisted?
      raise FrozenError if destroyed?

      Coexec.setting(self, :@__before_increment)&.call
      @__incremented = [*@__incremented, name.to_s] if new_record?
      Coexec.update(self, __row, { name => Coexec.write_saved(self, name.to_s, Coexec.number) })
      run_callbacks(:touch) if touch
      self
    end
    alias decrement! increment!

    def touch(*names, **) = (Coexec.cases(self) { _1.__touch(names) } unless no_touching?)

    #: () -> boolish
    def no_touching? = $__untouched&.any? { |model| is_a?(model) }

    def __touch(names)
      raise ActiveRecordError unless persisted?
      raise ReadOnlyRecord if readonly? && Coexec.patched?(70 => 3)

      __stamped_by_touch(names).each { |name| __writable(name) } if __has_readonly? && Coexec.rails_version >= 71
      __with_status do
        Coexec.recursive(self, true) { run_callbacks(:touch) { __touch_row(__stamped_by_touch(names)) } }
      end
    end

    def __stamped_by_touch(names) = names.map(&:to_s) + %w[updated_at updated_on].select { |name| has_attribute?(name) }

    def __touch_row(names)
      return true if names.empty?
      raise StaleObjectError if __versioned? && Coexec.maybe

      __mark_touched(names) unless @__is_late
      Coexec.update(self, @__row, names.to_h { |name| [name, Coexec.write_saved(self, name, Coexec.time)] })
      Coexec.some?(@__row).tap { |is_there| __done(:touch, is_there) }
    end

    # A touch becomes the last save, and leaves other changes waiting.
    def __mark_touched(names)
      names.each { |name| Coexec.write(self, name, Coexec.read(self, name)) }
      Coexec.mark_touched(self)
      @__has_saved = true
    end

    def delete
      Coexec.setting(self, :@__before_delete)&.call
      Coexec.delete(self, @__row) if persisted?
      @__destroyed = true
      self
    end

    def destroy
      Coexec.destroying(self)
      __with_status { __destroy_once }
    end

    def destroy! = destroy || raise(RecordNotDestroyed.new(self))

    def __destroy_once
      return (true if Coexec.patched?(72 => 2)) if @__destroying

      Coexec.with_variable(self, :@__destroying, true) do
        Coexec.recursive(self, self) { run_callbacks(:destroy) { __destroy_row } }
      end
    rescue RecordNotDestroyed
      false
    end

    def __destroy_row
      raise ReadOnlyRecord if readonly?

      joins = Coexec.setting(self, :@__joins)
      joins&.each { |name| association(name).__lose_links }
      if @__counts_as_deleted && Coexec.maybe
        __done(:destroy)
        Coexec.gap("a second destroy of a row that has a join table") if joins
      elsif persisted?
        joins ? __delete_with_links : __delete_counted
      elsif Coexec.setting(self, :@__waits) && Coexec.maybe
        # What an earlier transaction has left may still call for its `after_commit`.
        @__event = :destroy
      end
      @__destroyed = true
      self
    end

    #: () -> void
    def __delete_counted
      raise StaleObjectError if __versioned? && Coexec.maybe

      was_there = Coexec.some?(@__row)
      __done(:destroy, was_there)
      Coexec.delete(self, @__row)
      __count_in_parents(:destroy) if was_there
    end

    # Rails has deleted the rows of its join tables by the time that this fails, and a spec has not.
    #: () -> void
    def __delete_with_links
      __delete_counted
    ensure
      Transaction.current&.__spoil if Coexec.leaving == :raised
    end

    def reload(*)
      raise RecordNotFound if new_record? || !Coexec.some?(@__row)

      fresh = Coexec.record(self.class, @__row).__loaded if self.class.__watches_loads?
      Coexec.load(self, @__row, true)
      __forget_associations
      __forget_virtual
      __take_from(fresh) if fresh
      @__has_saved = false if @__has_saved
      @__was_new = false if @__was_new
      @__marked = false if @__marked
      self
    end

    # What a collection does to a record that it holds, as it loads that record's row.
    #: () -> void
    def __refresh
      fresh = Coexec.record(self.class, @__row)
      (__columns - [self.class.inheritance_column]).each do |name|
        __write_key(name) { Coexec.write(self, name, Coexec.read(fresh, name)) } unless Coexec.changed?(self, name)
      end
    end

    # A reload finds another object, and keeps what that one's callbacks have made of it.
    #: (Base) -> void
    def __take_from(fresh)
      Coexec.assigned(fresh).each { |name| Coexec.write(self, name, Coexec.read(fresh, name)) }
      fresh.__given_virtual.each { |name| __write_other(name, fresh.read_attribute(name)) }
      return if Coexec.rails_version < 70

      Coexec.setting(self, :@__reflections)&.each_value do |each|
        next unless fresh.instance_variable_defined?(each.target_slot)

        each.slots.each { |slot| instance_variable_set(slot, fresh.instance_variable_get(slot)) }
      end
    end

    def lock!(*)
      return self unless persisted?
      raise RuntimeError if !changed.empty?

      Coexec.lock(@__row)
      reload
    end

    def with_lock(*, **options) = transaction(**options) { lock!.then { yield } }

    def dup
      copy = self.class.allocate
      (attribute_names - [Coexec.id_column(self), "created_at", "updated_at"]).each do |name|
        Coexec.write(copy, name, Coexec.read(self, name))
      end
      (instance_variables - [:@errors]).each { |name| copy.instance_variable_set(name, instance_variable_get(name)) }
      copy.run_callbacks(:initialize)
      copy.initialize_dup(self)
      copy
    end

    def becomes(model)
      Coexec.cases(model) do |own|
        own.is_a?(Class) && !Coexec.data?(own) ? Coexec.as_class(self, own) : Coexec.anything
      end
    end

    def becomes!(model)
      becomes(model).tap { |other| other[self.class.inheritance_column] = model.base_class? ? nil : model.sti_name }
    end
  end
end
