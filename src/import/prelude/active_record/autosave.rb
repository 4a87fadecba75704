# Validating and saving the records that a record holds, and assigning to them through it.
module ActiveRecord
  module Autosave
    extend ActiveSupport::Concern

    class_methods do
      def __validate_associated(reflection)
        validate(**reflection.when_used) do
          next unless reflection.validate?

          # Rails loads a single record if anything has made its association, which a `reload` undoes.
          association(reflection.name).load_target if __unloaded_single?(reflection) && Coexec.maybe
          if instance_variable_get(reflection.target_slot)
            __once(:validating, reflection) { __validate_held(association(reflection.name)) }
          end
        end
      end
    end

    def mark_for_destruction = @__marked = true
    def marked_for_destruction? = !!@__marked
    alias _destroy marked_for_destruction?
    attr_accessor :destroyed_by_association

    def changed_for_autosave?
      new_record? || changed? || marked_for_destruction? || !!@__has_new_attachments || __once(:comparing, nil) do
        (Coexec.setting(self, :@__reflections) || {}).any? do |_, each|
          each.options[:autosave] && Array.wrap(instance_variable_get(each.target_slot)).any?(&:changed_for_autosave?)
        end
      end == :changed
    end

    #: (Reflection) -> bool
    def __unloaded_single?(reflection)
      !reflection.collection? && instance_variable_get(reflection.loaded_slot) == false
    end

    # Records that hold each other would otherwise go round for ever.
    def __once(doing, reflection)
      slot = :"@__#{doing}_#{reflection&.name}"
      Coexec.with_variable(self, slot, true) { :changed if yield } unless instance_variable_get(slot)
    end

    def __needs_saving?(record, association, is_new)
      is_new || (association.options[:autosave] ? record.changed_for_autosave? : record.new_record?)
    end

    #: () -> untyped
    def __custom_context = (validation_context unless %i[create update].include?(validation_context))

    def __validate_held(association)
      context = __custom_context
      held = association.target
      if association.reflection.collection?
        held.each do |record|
          errors.add if __needs_saving?(record, association, new_record? || context) &&
                        __invalidated_by?(record, association, context)
        end
      elsif (context || held.changed_for_autosave?) && !__led_here?(held, association, :validating, :saving)
        errors.add if __invalidated_by?(held, association, context)
      end
    end

    # From Rails 8, a parent leaves alone the one child that is validating or saving it.
    #: (Base, untyped, *Symbol) -> boolish
    def __led_here?(child, association, *doings)
      inverse = association.reflection.inverse_of if Coexec.rails_version >= 80 && association.reflection.has_one?
      inverse && doings.any? { |doing| child.instance_variable_get(:"@__#{doing}_#{inverse.name}") }
    end

    # Autosave only takes over a record's errors, and a callback that aborts leaves none.
    #: (Base, untyped, Symbol?) -> boolish
    def __invalidated_by?(record, association, context)
      autosave = association.options[:autosave]
      return false if record.destroyed? || (autosave && record.marked_for_destruction?) || record.valid?(context)
      return !autosave || record.errors.any? if Coexec.rails_version < 72

      # Some releases also pass over a record that has no errors, or that has not changed.
      has_errors = record.errors.any?
      (has_errors && (context || record.new_record? || record.changed?)) || ((has_errors || !autosave) && Coexec.maybe)
    end

    def __autosave_parent(association)
      parent = association.target
      autosave = association.options[:autosave]
      return if !parent || Coexec.data?(parent)

      __take_key(association, parent) if association.__awaits_row?
      return if autosave == false || parent.destroyed?

      __once(:saving, association.reflection) do
        if autosave && parent.marked_for_destruction?
          association.keys.each { |name| write_attribute(name, nil) }
          next parent.destroy || throw(:abort)
        end
        needs_saving = parent.new_record? || (autosave && parent.changed_for_autosave?)
        # The parent may save this record in turn, and Rails doesn't forget then that it was given.
        was_given = association.updated?
        saved = needs_saving ? parent.save(validate: !autosave) : true
        __take_key(association, parent) if was_given || association.updated? || association.__awaits_row?
        throw :abort if autosave && saved == false

        parent.instance_variable_set(:@__is_named, true) if association.__awaits_row?
      end
    end

    def __take_key(association, parent) = association.copy_keys(parent).then { association.target = parent }

    def __autosave_child(association)
      child = association.target
      autosave = association.options[:autosave]
      return if !child || autosave == false || child.destroyed?
      return child.destroy if autosave && child.marked_for_destruction?

      is_astray = association.owner_attributes.any? do |name, value|
        child[name] != value || child.attribute_changed?(name)
      end
      return unless (autosave && child.changed_for_autosave?) || child.new_record? || is_astray

      # Before Rails 7, a child that saves its parent is saved again by it.
      return __save_child(association, child) if Coexec.rails_version < 70

      __once(:saving, association.reflection) { __save_child(association, child) }
    end

    def __save_child(association, child)
      autosave = association.options[:autosave]
      association.adopt(child)
      association.set_inverse(child)
      return if __led_here?(child, association, :saving)
      raise Rollback if !child.save(validate: !autosave) && autosave
    end

    # It has its turn where the last collection is declared. By then a parent may have saved this record.
    #: () -> void
    def __note_whether_new = @__saving_new = !@__saving_new && new_record?

    def __autosave_children(association)
      return unless association.used?

      association.__forget_scope
      autosave = association.options[:autosave]
      is_new = @__saving_new
      __once(:saving, association.reflection) do
        held = association.target.dup
        held.each { |record| association.remove([record], :destroy) if record.marked_for_destruction? } if autosave
        held.each do |record|
          next if record.destroyed? || (autosave && record.marked_for_destruction?)
          next unless __needs_saving?(record, association, is_new)

          saved = if autosave != false && (is_new || record.new_record?)
                    association.set_inverse(record) if Coexec.rails_version >= 70
                    association.insert(record, !autosave) || !association.reflection.validate?
                  else
                    !autosave || record.save(validate: false)
                  end
          raise RecordInvalid.new(self) unless saved
        end
      end
    end
  end

  module NestedAttributes
    extend ActiveSupport::Concern

    class_methods do
      def accepts_nested_attributes_for(*names, **options)
        names.each do |name|
          reflection = reflect_on_association(name)
          reflection.options[:autosave] = true
          (@__association_methods || self).define_method("#{name}_attributes=") do |given|
            if reflection.collection?
              __assign_children(association(name), given, options)
            else
              __assign_held(association(name), given, options)
            end
          end
        end
      end
    end

    def __own_attributes(given) = Coexec.opaque?(given) ? given : given.with_indifferent_access
    def __dooms?(pairs, options) = options[:allow_destroy] && ActiveModel::Type.cast(:boolean, pairs["_destroy"])
    def __plain_attributes(pairs) = Coexec.opaque?(pairs) ? pairs : pairs.except("id", "_destroy")

    def __rejects?(pairs, options)
      test = options[:reject_if]
      return false if !test || __dooms?(pairs, options)

      if test == :all_blank
        pairs.all? { |name, value| name == "_destroy" || value.blank? }
      elsif test.is_a?(Symbol)
        send(test, pairs)
      else
        test.call(pairs)
      end
    end

    def __change_held(record, pairs, options)
      return if __rejects?(pairs, options)

      record.assign_attributes(__plain_attributes(pairs))
      record.mark_for_destruction if __dooms?(pairs, options)
    end

    def __assign_held(association, given, options)
      pairs = __own_attributes(given)
      name = association.reflection.name
      held = send(name) if options[:update_only] || pairs["id"].present?
      return __change_held(held, pairs, options) if held && (options[:update_only] || Coexec.maybe)
      raise RecordNotFound if pairs["id"].present?
      return if __dooms?(pairs, options) || __rejects?(pairs, options)

      held = association.target
      if held&.new_record?
        held.assign_attributes(__plain_attributes(pairs))
      else
        send("build_#{name}", __plain_attributes(pairs))
      end
    end

    # Any of the rows may be named, each by one of the entries.
    def __assign_children(association, given, options)
      list = if given.is_a?(Hash) && !Coexec.opaque?(given)
               given.key?(:id) || given.key?("id") ? [given] : given.values
             else
               given.to_a
             end
      entries = list.map { |each| __own_attributes(each) }
      raise ActiveRecordError if options[:limit] && Coexec.maybe

      if entries.any? { |pairs| pairs["id"].present? }
        raise RecordNotFound if Coexec.maybe

        named = if association.loaded?
                  association.target
                else
                  association.scope.having.to_a.tap { |found| association.__hold(association.target + found) }
                end
        named.each do |record|
          __change_held(record, Coexec.any_of(entries), options) if !record.new_record? && Coexec.maybe
        end
      end
      entries.each do |pairs|
        next if pairs["id"].present? || __dooms?(pairs, options) || __rejects?(pairs, options)

        association.build(__plain_attributes(pairs))
      end
    end
  end
end
