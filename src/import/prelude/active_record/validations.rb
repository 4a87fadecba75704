# Validations. All that is kept of an object's errors is whether it has any.
module ActiveModel
  class Errors
    include Enumerable
    include Coexec::Sealed

    def initialize(base)
      @base = base
    end

    def any?(&block) = block ? super : !!@base.instance_variable_get(:@__invalid)
    def empty? = !any?
    def size = any? ? Coexec.positive : 0
    alias count size
    def clear = @base.instance_variable_set(:@__invalid, false)
    def delete(*) = (clear if Coexec.maybe)
    def each = (Coexec.any_times { yield Coexec.unknown, Coexec.unknown } if any?)
    def merge!(other) = (add if other.any?)
    def copy!(other) = other.any? ? add : clear
    def include?(_name) = any? && Coexec.maybe
    alias key? include?
    alias has_key? include?
    def added?(*) = any? && Coexec.maybe
    alias of_kind? added?

    def add(*, strict: false, **)
      raise StrictValidationFailed if strict

      @base.instance_variable_set(:@__invalid, true)
    end
    alias import add

    %i[where full_messages_for messages_for].each do |name|
      define_method(name) { |*| any? ? Coexec.unknown.to_a : [] }
    end

    #: (untyped) -> (Array[untyped] | Messages)
    def [](name) = Coexec.rails_version < 70 ? Messages.new(self) : messages_for(name)

    # Before Rails 7, adding to an attribute's messages adds an error.
    class Messages
      include Enumerable

      #: (Errors) -> void
      def initialize(errors)
        @errors = errors
      end

      #: (*untyped) -> Messages
      def <<(*) = tap { @errors.add }
      alias push <<

      #: () -> void
      def clear = @errors.delete

      #: () -> Array[untyped]
      def to_a = @errors.messages_for
      alias to_ary to_a

      #: () ?{ (untyped) -> void } -> untyped
      def each(&block) = to_a.each(&block)

      #: () -> bool
      def empty? = to_a.empty?
      alias blank? empty?

      #: (Symbol, *untyped) ?{ (*untyped) -> untyped } -> untyped
      def method_missing(name, *arguments, &block) = to_a.send(name, *arguments, &block)
    end

    %i[full_messages to_a errors objects attribute_names].each do |name|
      define_method(name) { any? ? [Coexec.text] + Coexec.unknown.to_a : [] }
    end

    #: () -> untyped
    def messages = Coexec.rails_version < 70 ? ByName.new(self) : Coexec.unknown

    class ByName
      include Coexec::StandIn
      include Coexec::Sealed

      #: (Errors) -> void
      def initialize(errors)
        @errors = errors
      end

      #: (untyped) -> Messages
      def [](name) = @errors[name]

      #: () -> bool
      def empty? = Coexec.maybe
    end

    inert :details, :to_hash, :as_json, :full_message, :generate_message, :group_by_attribute, :uniq!
  end

  class Validator
    attr_reader :options

    def initialize(options = {})
      @options = options.except(:class)
    end
  end

  class EachValidator < Validator
    attr_reader :attributes

    def initialize(options)
      @attributes = Array(options[:attributes])
      super(options.except(:attributes))
    end

    def validate(record)
      attributes.each do |name|
        value = record.read_attribute_for_validation(name)
        unless (options[:allow_nil] && value.nil?) || (options[:allow_blank] && value.blank?)
          validate_each(record, name, value)
        end
      end
    end

    def check_validity! = nil
    def __reject(record) = record.errors.add(strict: options[:strict])
  end

  module Validations
    extend ActiveSupport::Concern

    # Any rule about strings or numbers.
    class UnknownValidator < EachValidator
      def validate_each(record, _name, _value) = (__reject(record) if Coexec.maybe)
    end

    class WithValidator < EachValidator
      #: (untyped, Symbol, untyped) -> void
      def validate_each(record, name, _value) = record.send(options[:with], name)
    end

    class PresenceValidator < EachValidator
      def validate_each(record, _name, value)
        value = value.reject(&:marked_for_destruction?) if value.is_a?(ActiveRecord::Relation)
        __reject(record) if value.blank? || (value.is_a?(ActiveRecord::Base) && value.marked_for_destruction?)
      end
    end

    class AbsenceValidator < EachValidator
      def validate_each(record, _name, value) = (__reject(record) if value.present?)
    end

    class InclusionValidator < EachValidator
      def validate_each(record, _name, value) = (__reject(record) unless __allowed?(record, value))

      def __allowed?(record, value)
        list = options[:in] || options[:within]
        return Coexec.maybe if Coexec.data?(list) && !Coexec.can_write?(list)

        list = list.is_a?(Symbol) ? record.send(list) : list.is_a?(Proc) ? list.call(record) : list
        # Whether each element is looked up, or the whole array, depends on the version.
        return Coexec.maybe if !Coexec.data?(value) && value.is_a?(Array)

        is_long = list.is_a?(Array) && !Coexec.known?(value) && list.__known? && list.size > 8
        is_long && Coexec.data?(value) ? Coexec.maybe : list.include?(value)
      end
    end

    class ExclusionValidator < InclusionValidator
      def __allowed?(...) = !super
    end

    class NumericalityValidator < EachValidator
      def validate_each(record, _name, value) = (__reject(record) if value.nil? || Coexec.maybe)
    end

    class LengthValidator < EachValidator
      def validate_each(record, _name, value)
        has_least = options[:minimum] || options[:is] || options[:in] || options[:within] ||
                    options[:allow_nil] == false || options[:allow_blank] == false
        __reject(record) if (has_least || !value.nil?) && Coexec.maybe
      end
    end

    # These pass while nothing has been assigned to an attribute of their own.
    class AcceptanceValidator < EachValidator
      def initialize(options)
        super
        options[:class].__virtual_attributes(attributes.map { |name| __own(name) })
      end

      def __own(name) = name

      def validate_each(record, name, _value)
        __reject(record) if (options[:allow_nil] == false || !record.send(__own(name)).nil?) && Coexec.maybe
      end
    end

    class ConfirmationValidator < AcceptanceValidator
      def __own(name) = "#{name}_confirmation"
    end

    module Callbacks; end

    included { include ActiveSupport::Callbacks }

    module ClassMethods
      SHARED_OPTIONS = %i[if unless on except_on allow_blank allow_nil strict].freeze

      def validate(*filters, **options, &block)
        set_callback(:validate, *filters, **__in_context(options), method_name: :validate, &block)
      end

      def before_validation(*filters, **options, &block)
        set_callback(:validation, :before, *filters, **__in_context(options), &block)
      end

      def after_validation(*filters, **options, &block)
        set_callback(:validation, :after, *filters, **__in_context(options), prepend: true, &block)
      end

      def validates(*names, **options)
        options.except(*SHARED_OPTIONS).each do |kind, own|
          next unless own

          own = if own == true
                  {}
                elsif own.is_a?(Hash)
                  own
                elsif own.is_a?(Array) || own.is_a?(Range)
                  { in: own }
                else
                  { with: own }
                end
          validates_with(__validator(kind), **options.slice(*SHARED_OPTIONS), **own, attributes: names.flatten)
        end
      end

      def validates!(*names, **options) = validates(*names, **options, strict: true)

      def validates_with(*classes, **options)
        classes.each do |each|
          validator = (each.__outside? ? UnknownValidator : each).new(options.merge(class: self))
          @__validators = validators + [validator]
          validate(validator, **options.slice(:if, :unless, :on, :except_on))
          __declare_rule(validator, options)
        end
      end

      def validates_each(*names, **options, &block)
        validate(**options.slice(:if, :unless, :on)) do
          names.flatten.each do |name|
            value = read_attribute_for_validation(name)
            unless (options[:allow_nil] && value.nil?) || (options[:allow_blank] && value.blank?)
              block.call(self, name, value)
            end
          end
        end
      end

      %w[presence absence inclusion exclusion numericality length size acceptance confirmation format comparison
         uniqueness].each do |kind|
        define_method("validates_#{kind}_of") do |*names, **options|
          validates_with(__validator(kind), **options, attributes: names.flatten)
        end
      end

      def validators = Coexec.setting(self, :@__validators) || []

      def validators_on(*names)
        validators.select { |each| each.is_a?(EachValidator) && each.attributes.intersect?(names) }
      end

      def clear_validators! = reset_callbacks(:validate)
      def __declare_rule(_validator, _options) = nil

      def __validator(kind)
        name = "#{kind.to_s.camelize}Validator"
        found = ancestors.lazy.filter_map { |each| each.__own_constant(name) unless each == Object }.first ||
                __constant(name)
        found.is_a?(Class) ? found : UnknownValidator
      end

      def __virtual_attributes(names)
        holder = Module.new
        missing = names.reject do |name|
          method_defined?(name) || (respond_to?(:column_names) && Coexec.schema_has?(table_name, name))
        end
        holder.attr_accessor(*missing)
        include(holder)
      end

      def __in_context(options)
        on, except = options.values_at(:on, :except_on).map { |contexts| contexts && Array(contexts) }
        tests = Array.wrap(options[:if])
        tests = [-> { on.intersect?(Array(validation_context)) }] + tests if on
        tests = [-> { !except.intersect?(Array(validation_context)) }] + tests if except
        options.merge(if: tests)
      end
    end

    attr_accessor :validation_context

    def errors = Errors.new(self)
    def read_attribute_for_validation(name) = send(name)
    def invalid?(context = nil) = !valid?(context)
    def validate(context = nil) = valid?(context)
    def validate!(context = nil) = valid?(context) || raise(ValidationError.new(self))

    def validates_with(*classes, **options)
      classes.each { |each| each.new(options.merge(class: self.class)).validate(self) }
    end

    def __stops_at_false?(event) = event != :validation

    %w[presence absence inclusion exclusion numericality length format].each do |kind|
      define_method("validates_#{kind}_of") do |*names, **options|
        validates_with(self.class.__validator(kind), **options, attributes: names)
      end
    end

    def valid?(context = nil)
      @__invalid = false if @__invalid
      Coexec.with_variable(self, :@validation_context, context) do
        run_callbacks(:validation) { run_callbacks(:validate).then { !@__invalid } } && !@__invalid
      end
    end
  end
end

module ActiveRecord
  module Validations
    class AssociatedValidator < ActiveModel::EachValidator
      def validate_each(record, _name, value)
        context = record.__custom_context if Coexec.rails_version >= 72
        __reject(record) if Array.wrap(value).any? { |each| !each.marked_for_destruction? && each.invalid?(context) }
      end
    end

    class UniquenessValidator < ActiveModel::EachValidator
      def initialize(options)
        super
        @model = options[:class]
      end

      def validate_each(record, name, value)
        return if __left_to_index?(record, name)

        model = @model.abstract_class? ? record.class.base_class : @model
        takes_value = record.class.reflect_on_association(name) || !record.has_attribute?(name) ||
                      Coexec.overrides?(record.class, name)
        pairs = { name => takes_value ? value : record[name] }
        Array(options[:scope]).each do |other|
          pairs[other] = record.class.reflect_on_association(other) ? record.send(other) : record[other]
        end
        others = __narrowed(model.__unique_among.where(pairs), record).__without(record)
        # Rows may be equal in the database's eyes that are not in the spec's.
        ignores_case = options[:case_sensitive] == false && pairs[name].is_a?(String)
        __reject(record) if others.exists? || (ignores_case && Coexec.maybe)
      end

      # From Rails 7.1, columns that have a unique index aren't looked at unless they have changed.
      #: (Base, Symbol) -> boolish
      def __left_to_index?(record, name)
        return false if Coexec.rails_version < 71 || options[:conditions] || options.key?(:case_sensitive)

        columns = [name, *options[:scope]].flat_map { @model.reflect_on_association(_1)&.key_columns || _1.to_s }
        Coexec.unique_index?(record.class.table_name, columns, false) && record.persisted? &&
          columns.none? { |each| record.attribute_changed?(each) || record[each].nil? }
      end

      def __narrowed(relation, record)
        conditions = options[:conditions]
        conditions ? relation.instance_exec(record, &conditions) : relation
      end
    end
  end
end
