# ActiveModel: attributes, callbacks and names, for records and for plain objects.
module ActiveModel
  class UnknownAttributeError < NoMethodError; end
  class StrictValidationFailed < StandardError; end

  class ValidationError < StandardError
    attr_reader :model

    def initialize(model = nil)
      @model = model
    end
  end

  class Name
    attr_reader :name

    def initialize(owner, _namespace = nil, name = nil)
      @name = name || owner.name
    end

    def to_s = name
    def singular = name.underscore.tr("/", "_")
    alias param_key singular
    alias singular_route_key singular
    def plural = singular.pluralize
    alias route_key plural
    def element = name.demodulize.underscore
    def collection = name.tableize
    def i18n_key = name.underscore.to_sym
    inert :human, gives: :text
  end

  module Naming
    def self.extended(base) = base.define_method(:model_name) { self.class.model_name }
    def model_name = Name.new(self)
  end

  module Translation
    include Naming
    inert :human_attribute_name, :i18n_scope, gives: :text
  end

  module Conversion
    def to_model = self
    inert :to_key, :to_partial_path
  end

  module Serialization
    inert :serializable_hash
  end

  module Serializers
    JSON = Serialization
  end

  module Callbacks
    def self.extended(base) = base.include(ActiveSupport::Callbacks)

    def define_model_callbacks(*events, only: %i[before around after], **)
      events.each do |event|
        Array(only).each do |kind|
          define_singleton_method("#{kind}_#{event}") do |*filters, **options, &block|
            # Those that run after do so in the order that they are declared, and outside all the others.
            set_callback(event, kind, *filters, **options, **(kind == :after ? { prepend: true } : {}), &block)
          end
        end
      end
    end
  end

  module AttributeAssignment
    def assign_attributes(given)
      return if given.nil?

      pairs = given.__pairs
      __assign_any(Coexec.opaque?(given) ? given : Coexec.any_of(pairs.values)) if pairs.__open?
      later = []
      pairs.__certain_keys.__each do |name, value|
        value = pairs[name] if pairs.__open?
        value.is_a?(Hash) ? later << [name, value] : __assign(name, value)
      end
      later.each { |name, value| __assign(name, value) }
    end

    def attributes=(given)
      assign_attributes(given)
    end

    #: (Hash[untyped, untyped]) -> void
    def __assign_in_order(pairs)
      pairs.__open? ? assign_attributes(pairs) : pairs.each { |name, value| send("#{name}=", value) }
    end

    def __assign(name, value)
      Coexec.cases(name) { |own| Coexec.known?(own) ? send("#{own}=", value) : __assign_any(value) }
    end

    # Pairs whose keys aren't known may be for any writer.
    def __assign_any(source)
      Coexec.cases(self) do |object|
        object.__writers.each do |name|
          next unless Coexec.maybe

          value = if source.is_a?(Coexec::Param)
                    source[name]
                  elsif Coexec.can_write?(source)
                    Coexec.anything
                  else
                    Coexec.unknown
                  end
          object.send("#{name}=", value)
        end
      end
    end

    def __writers = __writers_in(Coexec.classes(self).flat_map(&:ancestors).uniq.reject(&:__prelude?))

    def __writers_in(owners)
      names = owners.flat_map { |each| each.instance_methods(false) }
      names.filter_map { |name| name.to_s.chop if name.match?(/\w=\z/) }.uniq
    end
  end

  module Attributes
    extend ActiveSupport::Concern

    class_methods do
      def attribute(name, type = nil, default: nil, **)
        slot = :"@#{name}"
        holder = (@__attribute_methods ||= Module.new.tap { |made| include(made) })
        holder.define_method(name) do
          unless instance_variable_defined?(slot)
            instance_variable_set(slot, default.is_a?(Proc) ? instance_exec(&default) : default.dup)
          end
          instance_variable_get(slot)
        end
        holder.define_method("#{name}=") { |value| instance_variable_set(slot, type ? Type.cast(type, value) : value) }
        holder.define_method("#{name}?") { send(name).present? }
        @__attribute_names = attribute_names + [name.to_s]
      end

      def attribute_names = Coexec.setting(self, :@__attribute_names) || []
    end

    def attributes = self.class.attribute_names.to_h { |name| [name, send(name)] }
  end

  module Type
    def self.cast(type, value)
      return value if value.nil? || (type == :boolean && (value == true || value == false))
      return __to_text(value) if type == :string
      return Coexec.unknown unless type == :boolean || type == :integer
      return if value == ""

      if type == :integer
        value.to_i unless value.is_a?(String) && value.blank?
      elsif Coexec.known?(value)
        !%w[0 f F false FALSE off OFF].include?(value.to_s)
      else
        Coexec.maybe
      end
    end

    #: (untyped) -> untyped
    def self.__to_text(value)
      return value if Coexec.data?(value)

      value == true ? "t" : value == false ? "f" : value.to_s
    end

    class Value
      def cast(value) = value
      def deserialize(value) = cast(value)
      def serialize(value) = value
    end

    class Boolean < Value
      def cast(value) = Type.cast(:boolean, value)
    end

    singleton_class.inert :register, :lookup
  end

  module API
    extend ActiveSupport::Concern
    include AttributeAssignment
    include Conversion

    included do
      include Validations
      extend Translation
    end

    def initialize(attributes = nil) = assign_attributes(attributes)
    def persisted? = false
  end

  module Model
    extend ActiveSupport::Concern
    include API
  end
end
