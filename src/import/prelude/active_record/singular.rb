# `belongs_to` and `has_one`.
module ActiveRecord
  class Association
    class Singular < Association
      def reader = load_target
      def writer(record) = replace(record)

      def load_target
        return target if loaded?

        self.target = find_target
      end

      def find_target = __first_of(scope)
      def build(attributes, &block) = build_record(attributes, &block).tap { |record| take_new(record) }
      def __first_of(relation) = used? ? relation.__one : relation.__one(@owner, @reflection.target_slot)
      def take_new(record) = replace(record)

      def create(attributes, raises, &block)
        record = build_record(attributes, &block)
        saved = record.save
        take_new(record)
        raise RecordInvalid.new(record) if raises && !saved

        record
      end
    end

    class BelongsTo < Singular
      $__has_built_unknown = false

      def updated? = !!@owner.instance_variable_get(@reflection.slots[2])
      def keys = Array(@reflection.foreign_key)
      def owner_attributes = {}
      def __scope = @reflection.scoped(klass.default_scoped, @owner)
      def __keyless_scope = scope.none
      def scope = __keyed(klass, keys.map { |name| @owner.read_attribute(name) })

      def klass
        return super unless @reflection.polymorphic?

        Coexec.cases(@owner.read_attribute(@reflection.foreign_type)) do |name|
          next if name.blank?

          Coexec.known?(name) ? name.safe_constantize : Coexec.any_of(Coexec.target_classes(@owner, keys[0]))
        end
      end

      def __keyed(model, values)
        names = Array(options[:primary_key] || model.primary_key)
        @reflection.scoped(
          model.default_scoped.where(names.size == values.size ? names.zip(values).to_h : Coexec.unknown), @owner
        )
      end

      #: () -> bool
      def __by_row? = @reflection.plain? && Coexec.key?(@owner, @reflection.foreign_key)

      #: () -> untyped
      def __row = Coexec.row_named(klass, Coexec.read(@owner, @reflection.foreign_key))

      alias __keep target=

      #: (untyped) -> void
      def target=(parent)
        @owner.instance_variable_set(@reflection.slots[4], true)
        __keep(parent)
      end

      # A parent that was only ever loaded follows from the key, on whichever runs that has happened.
      #: () -> untyped
      def load_target
        is_plain = !Coexec.known?(loaded?) && Coexec.surely?(!@owner.instance_variable_get(@reflection.slots[4]))
        found = loaded? ? target : find_target.tap { |parent| __keep(parent) }
        return found unless is_plain && Coexec.surely?(__by_row?)

        Coexec.restated(found, __row, @owner).tap { |parent| __keep(parent) }
      end

      def find_target
        return __find_by_row if __by_row?

        values = keys.map { |name| @owner.read_attribute(name) }
        return if values.any?(&:nil?)

        Coexec.cases(klass) do |model|
          next if model.nil? && @reflection.polymorphic? && !Coexec.target_classes(@owner, keys[0]).empty?
          next (Coexec.anything if Coexec.maybe) unless model.is_a?(Class) && model < Base

          __first_of(__keyed(model, values))&.tap { |record| set_inverse(record) }
        end
      end

      def __find_by_row
        row = __row
        return unless Coexec.some?(row)

        Coexec.record(klass, row, (@owner unless used?), @reflection.target_slot)
              .tap { |record| set_inverse(record) }.__loaded
      end

      def set_inverse(record, _is_loading = false)
        inverse = @reflection.inverse_in(record)
        return record.association(inverse.name).target = @owner if inverse&.has_one?

        record.association(inverse.name).__append(@owner) if inverse && Coexec.option(:has_many_inversing, since: 61)
      end

      # Before Rails 7, a parent that was set from its own side outlives a change of the key.
      def inversed_from(record, is_loading)
        copy_keys(record) unless is_loading || @owner.destroyed?
        self.target = record
        @owner.instance_variable_set(@reflection.loaded_slot, :inversed) if record && Coexec.rails_version < 70
      end

      def reset
        super
        @owner.instance_variable_set(@reflection.slots[2], false) if updated?
        @owner.instance_variable_set(@reflection.slots[6], false) if __awaits_row?
      end

      def replace(record)
        Coexec.cases(record) do |own|
          next __replace_unknown(own) if Coexec.opaque?(own)

          check_type(own) if own && @reflection.klass && !@reflection.polymorphic?
          own ? set_inverse(own) : __unset_inverse
          copy_keys(own)
          @owner.instance_variable_set(@reflection.slots[2], true) if own
          self.target = own
        end
      end

      #: () -> void
      def __unset_inverse
        inverse = @reflection.inverse_in(target) if Coexec.rails_version >= 70 && target && !Coexec.data?(target)
        target.association(inverse.name).target = nil if inverse&.has_one?
      end

      # It is nil or any saved record, unless the code has built one of a class that isn't known.
      def __replace_unknown(value)
        if $__has_built_unknown && Coexec.can_write?(value)
          Coexec.gap("a value whose class is not known, for `#{@reflection.name}`")
        end
        return replace((klass.unscoped.take if value)) if !@reflection.polymorphic? && klass

        keys.each { |name| @owner.write_attribute(name, Coexec.unknown) }
        @owner.write_attribute(@reflection.foreign_type, Coexec.unknown) if @reflection.polymorphic?
      end

      # An id that a new record has been given names no row yet, so it is copied again once it does.
      def copy_keys(record)
        given = Coexec.read(record, Coexec.id_column(record)) { nil } if record&.new_record?
        __write_keys(record, given)
        @owner.instance_variable_set(@reflection.slots[6], !!given) if given || __awaits_row?
      end

      #: () -> bool
      def __awaits_row? = !!@owner.instance_variable_get(@reflection.slots[6])

      #: (Base?, untyped) -> void
      def __write_keys(record, given)
        key = @reflection.foreign_key
        if !@reflection.polymorphic? && Coexec.key?(@owner, key)
          return @owner.write_attribute(key, given || record&.id_in_database)
        end

        by_row = keys.size == 1 && Coexec.key?(@owner, keys[0])
        values = if record.nil?
                   []
                 elsif by_row
                   [record.id && (given || record.id_in_database)]
                 else
                   Array(options[:primary_key] || record.class.primary_key).map { |name| record[name] }
                 end
        keys.each_with_index { |name, index| @owner.write_attribute(name, values[index]) }
        if @reflection.polymorphic?
          @owner.write_attribute(@reflection.foreign_type, record && record.class.polymorphic_name)
        end
      end

      def handle_dependency
        parent = load_target
        return unless parent

        case options[:dependent]
        when :destroy then raise Rollback unless parent.destroy
        when :delete then parent.delete
        when :destroy_async then Coexec.destroying(parent)
        else Coexec.gap("a `dependent:` that is not known")
        end
      end

      # `earlier` is the key that its owner had, if that has changed.
      def touch(earlier)
        names = options[:touch] == true ? [] : [options[:touch]]
        __keyed(klass, [earlier]).take&.touch_later(*names) if earlier && klass
        parent = load_target
        parent.touch_later(*names) if parent&.persisted?
      end

      def key_before_save = (@owner.attribute_before_last_save(keys[0]) if @owner.saved_change_to_attribute?(keys[0]))
      def unsaved_old_key = (@owner.attribute_was(keys[0]) if key_unsaved?)

      #: () -> bool
      def key_unsaved? = @owner.attribute_changed?(keys[0])
    end

    class HasOne < Singular
      def find_target = (super unless __is_new?)
      def take_new(record) = replace(record, false)

      def create(...)
        raise RecordNotSaved unless @owner.persisted?

        super
      end

      def replace(record, saves = true)
        check_type(record) if record
        old = load_target
        return unless old || record

        if old != record || record.changed?
          saves && @owner.persisted? ? Transaction.run { __swap(old, record, true) } : __swap(old, record, false)
        end
        self.target = record
      end

      def __swap(old, record, saves)
        __release(old) if old && !old.destroyed? && old != record
        return unless record

        adopt(record)
        set_inverse(record)
        return if !saves || record.save

        record.write_attribute(@reflection.foreign_key, nil)
        adopt(old) if old
        raise RecordNotSaved
      end

      def __release(old)
        return old.delete if options[:dependent] == :delete
        return (__destroy_child(old) if old.persisted?) if options[:dependent] == :destroy

        old.write_attribute(@reflection.foreign_key, nil)
        @reflection.inverse_of&.then { |inverse| old.association(inverse.name).inversed_from(nil, false) }
        return unless old.persisted? && @owner.persisted? && !old.save

        adopt(old)
        raise RecordNotSaved
      end

      def handle_dependency
        child = load_target
        return unless child

        case options[:dependent]
        when :restrict_with_exception then raise DeleteRestrictionError
        when :restrict_with_error then @owner.errors.add && throw(:abort)
        when :delete then child.delete
        when :nullify then child.update_columns(@reflection.nullified) if child.persisted?
        when :destroy_async then Coexec.destroying(child)
        when :destroy
          __destroy_child(child)
          throw :abort unless child.destroyed?
        else Coexec.gap("a `dependent:` that is not known")
        end
      end

      #: (Base) -> void
      def __destroy_child(child)
        child.destroyed_by_association = @reflection
        child.destroy
      end
    end

    module Through
      def middle = @owner.association(options[:through])
      def source = @reflection.source_reflection
      def owner_attributes = {}
      def set_inverse(*) = nil
      def __scope = @reflection.__through_scope(@owner.__row, @owner, middle.scope)
      def __keyless_scope = @reflection.__through_scope(@owner.__row, @owner, middle.__keyless_scope)
      def join_attributes(record) = source.belongs_to? ? { source.name => record } : raise(ActiveRecordError)
    end

    class HasOneThrough < HasOne
      include Through

      def find_target = @owner.new_record? && !middle.reflection.belongs_to? ? nil : scope.__one

      def replace(record, saves = true)
        link = middle.load_target
        link = middle.reload.target if record && link&.destroyed?
        if record.nil?
          link&.destroy
        elsif link
          link.new_record? ? link.assign_attributes(join_attributes(record)) : link.update(join_attributes(record))
        elsif @owner.new_record? || !saves
          middle.build(join_attributes(record))
        else
          middle.create(join_attributes(record), false)
        end
        self.target = record
      end
    end
  end
end
