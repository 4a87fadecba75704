# A record's columns, and what has changed in them.
module ActiveRecord
  class ReadonlyAttributeError < ActiveRecordError; end

  Type = ActiveModel::Type

  module Attributes
    extend ActiveSupport::Concern

    # The methods that each column has, and the general ones that they stand for.
    METHODS = {
      "%?" => :query_attribute, "%_was" => :attribute_was, "%_in_database" => :attribute_was,
      "%_changed?" => :attribute_changed?, "will_save_change_to_%?" => :attribute_changed?,
      "%_change" => :attribute_change, "%_change_to_be_saved" => :attribute_change,
      "saved_change_to_%?" => :saved_change_to_attribute?, "%_previously_changed?" => :saved_change_to_attribute?,
      "saved_change_to_%" => :saved_change_to_attribute, "%_previous_change" => :saved_change_to_attribute,
      "%_before_last_save" => :attribute_before_last_save, "%_previously_was" => :attribute_before_last_save,
      "%_before_type_cast" => :read_attribute_before_type_cast, "%_for_database" => :read_attribute_before_type_cast,
      "%_will_change!" => :attribute_will_change!, "restore_%!" => :restore_attribute!
    }.freeze
    AFFIXED = /\A
      (will_save_change_to_|saved_change_to_|restore_|)
      (\w+?)
      ((?:_previously)?_(?:was|changed\?)|_(?:previous_)?change|_change_to_be_saved|_(?:in|for)_database
        |_before_(?:last_save|type_cast)|_will_change!|[?!]|)
    \z/x

    # Rails' own types. One of the application's stores what it is given.
    CAST = %i[big_integer binary boolean date datetime decimal float immutable_string integer json jsonb string text
              time uuid].freeze

    # The names of the columns that some model serialises.
    def self.serialized = @serialized ||= []
    def self.slot(kind, name) = :"@__#{kind}_#{name}"

    # The general method that one of a column's stands for, and the column.
    def self.general(name)
      name.to_s.match(AFFIXED)&.then { |_, prefix, _column, suffix| METHODS["#{prefix}%#{suffix}"] }
    end

    def self.column(name) = name.to_s.match(AFFIXED)[2]

    # For a model that normalises some column.
    module Normalized
      #: (untyped) -> bool
      def update_columns(attributes) = super(Coexec.classes(self).first.__stored(attributes.__pairs))
    end

    module ClassMethods
      def __define_attributes
        return unless Coexec.schema_has?(table_name) &&
                      (superclass.abstract_class? || superclass.table_name != table_name)

        key = primary_key
        @__attribute_methods.define_method(:id) { key.map { |name| Coexec.read(self, name) } } if key.is_a?(Array)
        (column_names - ["id"]).each do |name|
          Coexec.writers(:columns, name)
          next if superclass.method_defined?(name) && superclass.__overrides?(name)

          __define_attribute(name)
          unless Attributes.serialized.include?(name)
            @__attribute_methods.define_method(name) { Coexec.read(self, name) }
          end
        end
      end

      def __overrides?(name)
        ancestors.any? { |each| !each.__prelude? && each.instance_methods(false).include?(name.to_sym) }
      end

      def __define_attribute(name, column = name)
        @__attribute_methods.define_method(name) { read_attribute(column) }
        @__attribute_methods.define_method("#{name}=") { |value| write_attribute(column, value) }
        @__attribute_methods.define_method("#{name}?") { query_attribute(column) }
      end

      def __column_for(name) = Coexec.setting(self, :@__aliases)&.[](name.to_s) || name.to_s

      def alias_attribute(name, column)
        @__aliases = (Coexec.setting(self, :@__aliases) || {}).merge(name.to_s => column.to_s)
        super
      end

      #: (String | Symbol, ?untyped, **untyped) -> void
      def attribute(name, type = nil, **options)
        is_list = options[:array] || options[:range]
        instance_variable_set("@__type_#{name}", is_list ? :json : type) if CAST.include?(type)
        @__attribute_methods ? __define_attribute(name.to_s) : Coexec.gap("an attribute of all models")
        @__virtual = (Coexec.setting(self, :@__virtual) || []) + [name.to_s]
        if options.key?(:default)
          @__defaults = (Coexec.setting(self, :@__defaults) || {}).merge(name.to_s => options[:default])
        end
      end

      # Each applies to what those before it give.
      def normalizes(*names, with:, apply_to_nil: false)
        names.each do |name|
          earlier = Coexec.setting(self, :"@__tidy_#{name}")
          tidy = lambda do |value|
            value = earlier.call(value) if earlier
            value.nil? && !apply_to_nil ? nil : with.to_proc.call(value)
          end
          instance_variable_set("@__tidy_#{name}", tidy)
        end
        @__normalizes = true
        include(Normalized)
      end

      #: (String | Symbol, untyped) -> untyped
      def normalize_value_for(name, value)
        tidy = Coexec.setting(self, :"@__tidy_#{name}")
        return value unless tidy
        return tidy.call(value) if Coexec.data?(value)
        return value.map(&tidy) if value.is_a?(Array)

        value.is_a?(Enumerable) || value.is_a?(Coexec::Fragment) ? value : tidy.call(value)
      end

      # Columns and values as a statement writes them.
      #: (Hash[untyped, untyped]) -> Hash[String, untyped]
      def __stored(pairs)
        pairs = pairs.transform_keys { |name| __column_for(name) }
        return pairs unless Coexec.setting(self, :@__normalizes)

        pairs.to_h { |name, value| [name, Coexec.known?(name) ? normalize_value_for(name, value) : value] }
      end

      #: (*(String | Symbol)) -> void
      def attr_readonly(*names)
        @__readonly = (Coexec.setting(self, :@__readonly) || []) + names.map(&:to_s)
        return unless Coexec.option(:raise_on_assign_to_attr_readonly, since: 71)

        holder = Coexec.own_module
        include(holder)
        names.each do |name|
          holder.define_method("#{name}=") { |value| new_record? ? super(value) : raise(ReadonlyAttributeError) }
        end
        # An association may leave a key that doesn't change unwritten.
        %i[write_attribute _write_attribute].each do |writer|
          holder.define_method(writer) do |name, value|
            raise ReadonlyAttributeError if !new_record? && __readonly?(name) && Coexec.maybe

            super(name, value)
          end
        end
      end

      def serialize(name, *, **)
        @__serializes = true
        Attributes.serialized << name.to_s && instance_variable_set("@__serialized_#{name}", true)
      end

      def store(name, accessors: [], **options)
        serialize(name)
        store_accessor(name, *accessors, **options.slice(:prefix, :suffix))
      end

      # What is inside a serialised column is not followed.
      def store_accessor(column, *keys, prefix: nil, suffix: nil)
        keys.flatten.each do |key|
          name = [prefix == true ? column : prefix, key, suffix == true ? column : suffix].compact.join("_")
          @__attribute_methods.inert(name, "#{name}?", "#{name}_changed?", "#{name}_was", "saved_change_to_#{name}?")
          @__attribute_methods.define_method("#{name}=") { |_value| write_attribute(column, Coexec.text) }
        end
      end

      def has_json(column, delegate: false, **schema)
        serialize(column)
        store_accessor(column, *schema.keys) if delegate
      end

      def has_delegated_json(column, **schema) = has_json(column, delegate: true, **schema)

      def has_secure_token(name = :token, on: nil, **)
        on ||= Coexec.option(:generate_secure_token_on) || (:initialize if Coexec.since?(71))
        fill = -> { write_attribute(name, Coexec.text) if new_record? && read_attribute(name).blank? }
        on == :initialize ? after_initialize(&fill) : before_create(&fill)
        define_method("regenerate_#{name}") { update!(name => Coexec.text) }
      end

      def generate_unique_secure_token(**) = Coexec.text

      def has_secure_password(name = :password, validations: true, **)
        digest = "#{name}_digest"
        @__attribute_methods.attr_accessor(name, "#{name}_confirmation", "#{name}_challenge")
        @__attribute_methods.inert("#{name}_reset_token", "#{name}_salt", gives: :text)
        @__attribute_methods.define_method("#{name}=") do |value|
          instance_variable_set("@#{name}", value)
          send("#{digest}=", value && Coexec.text) unless value == ""
        end
        ["authenticate_#{name}", :authenticate].each do |own|
          @__attribute_methods.define_method(own) { |_given| Coexec.maybe && self }
        end
        validate { errors.add if send(digest).blank? || Coexec.maybe } if validations
      end
    end

    def read_attribute(name)
      name = name.to_s
      return Coexec.unknown if Coexec.setting(self, Attributes.slot(:serialized, name))

      Coexec.read(self, name) { __read_other(name) }
    end
    alias [] read_attribute
    alias _read_attribute read_attribute

    def __read_other(name)
      return Coexec.unknown unless Coexec.known?(name)
      return id if name == "id"

      column = self.class.__column_for(name)
      return read_attribute(column) if column != name

      # A query may have selected it.
      instance_variable_defined?("@__#{name}") || new_record? ? instance_variable_get("@__#{name}") : Coexec.unknown
    end

    def write_attribute(name, value)
      name = name.to_s
      raise FrozenError if @__destroyed

      tidy = Coexec.setting(self, Attributes.slot(:tidy, name)) if Coexec.known?(name)
      value = tidy.call(value) if tidy
      __write_key(name) { Coexec.write(self, name, value) { __write_other(name, value) } }
    end
    alias _write_attribute write_attribute

    #: (String | Symbol, untyped) -> void
    def []=(name, value)
      write_attribute(name, value)
    end

    def __write_other(name, value)
      return __columns.each { |column| write_attribute(column, value) if Coexec.maybe } unless Coexec.known?(name)

      column = self.class.__column_for(name)
      return write_attribute(column, value) if column != name

      instance_variable_set("@__#{name}", __cast_virtual(name, value))
    end

    #: (String, untyped) -> untyped
    def __cast_virtual(name, value)
      labels = Coexec.setting(self, :@__enums)&.[](name)
      if labels && !value.nil?
        return value.to_s if Coexec.known?(value) && labels.key?(value.to_s)

        return Coexec.maybe ? Coexec.unknown : raise(ArgumentError)
      end
      type = Coexec.setting(self, Attributes.slot(:type, name))
      type ? ActiveModel::Type.cast(type, value) : value
    end

    # The attributes that no column holds, and that have been given a value.
    #: () -> Array[String]
    def __given_virtual
      (Coexec.setting(self, :@__virtual) || []).select { |name| instance_variable_defined?("@__#{name}") }
    end

    #: () -> void
    def __forget_virtual = __given_virtual.each { |name| instance_variable_set("@__#{name}", Coexec.unknown) }

    #: () -> Array[String]
    def __assigned = Coexec.setting(self, :@__virtual) ? Coexec.assigned(self) + __given_virtual : Coexec.assigned(self)

    #: () -> Array[String]
    def __columns = Coexec.classes(self).first.column_names - [Coexec.id_column(self)]

    #: () -> Array[String]
    def __kept_columns = __columns.select { |name| Coexec.kept?(self, name) }

    # A request can't give a record, so an association is written by its key or its ids.
    #: () -> Array[String]
    def __writers
      model = Coexec.classes(self).first
      all = __writers_in(Coexec.classes(self).flat_map(&:ancestors).uniq.reject { |each| Base <= each })
      indirect = model.__reflections.keys.flat_map { |name| [name.to_s, "#{name.to_s.singularize}_ids"] }
      (__columns + __association_writers + super + (all - indirect - [Coexec.id_column(self)])).uniq
    end

    # It may give nil, which no key of this record stands for where the other has the key.
    #: (untyped) -> void
    def __assign_any(source)
      super
      Coexec.cases(self) do |record|
        Coexec.classes(record).first.__reflections.each_value do |each|
          record.send("#{each.name}=", nil) if each.has_one? && !each.through_reflection? && Coexec.maybe
        end
      end
    end

    def id
      Coexec.vouch_for(self)
      Coexec.read(self, Coexec.id_column(self)) { Coexec.key(@__row) }
    end

    def id=(value)
      Coexec.write(self, Coexec.id_column(self), value) { nil }
    end

    def id? = !id.nil?

    def id_in_database
      Coexec.vouch_for(self)
      Coexec.key(@__row)
    end

    # A primary key that no field leads to is a column like any other.
    #: () -> untyped
    def id_was = Coexec.id_column(self).then { |name| Coexec.kept?(self, name) ? attribute_was(name) : id_in_database }

    def has_attribute?(name)
      Coexec.read(self, name.to_s) { return (Coexec.setting(self, :@__virtual) || []).include?(name.to_s) }
            .then { true }
    end

    def attribute_present?(name) = read_attribute(name).then { |value| value == false || value.present? }
    def attribute_names = Coexec.classes(self).first.column_names | (Coexec.setting(self, :@__virtual) || [])
    def attributes = attribute_names.to_h { |name| [name, read_attribute(name)] }
    def slice(*names) = names.flatten.to_h { |name| [name, send(name)] }.with_indifferent_access
    def values_at(*names) = names.flatten.map { |name| send(name) }

    inert :read_attribute_before_type_cast, :attributes_before_type_cast, :attributes_for_database

    def query_attribute(name)
      is_through_reader = Coexec.rails_version >= 70 && Coexec.known?(name)
      (is_through_reader ? send(name) : read_attribute(name)).then do |value|
        value.present? && !(value.is_a?(Integer) && !Coexec.key?(self, name.to_s) && value.zero?)
      end
    end

    def attribute_was(name) = Coexec.saved(self, name.to_s)
    alias attribute_in_database attribute_was

    #: (String | Symbol) -> untyped
    def attribute_before_last_save(name)
      Coexec.earlier(self, name.to_s) if @__has_saved && !(Coexec.known?(name) && name.to_s == "id" && @__was_new)
    end

    def attribute_change(name) = ([attribute_was(name), read_attribute(name)] if attribute_changed?(name))

    def saved_change_to_attribute(name)
      [attribute_before_last_save(name), Coexec.applied(self, name.to_s)] if saved_change_to_attribute?(name)
    end

    #: (String | Symbol) -> void
    def attribute_will_change!(name)
      Coexec.gap_in("a key that is written though it has not changed", self) if Coexec.key?(self, name.to_s)
      @__will_change = true
    end

    def restore_attribute!(name) = write_attribute(name, attribute_was(name))
    def restore_attributes(names = changed) = names.each { |name| restore_attribute!(name) }

    def attribute_changed?(name, **ends)
      (Coexec.changed?(self, name.to_s) || (!!@__will_change && Coexec.maybe) || __mutated?(name)) &&
        __between?(name, attribute_was(name), read_attribute(name), ends)
    end
    alias will_save_change_to_attribute? attribute_changed?

    # What a serialised column holds may have been changed in place.
    #: (?(String | Symbol)?) -> bool
    def __mutated?(name = nil)
      return false unless Coexec.setting(self, :@__serializes)

      (name.nil? || !Coexec.known?(name) || !!Coexec.setting(self, Attributes.slot(:serialized, name))) && Coexec.maybe
    end

    def saved_change_to_attribute?(name, **ends)
      return !!@__has_saved && previously_new_record? if name.to_s == "id"

      !!@__has_saved &&
        (Coexec.saved_change?(self, name.to_s) || __mutated?(name) ||
          (name.to_s.start_with?("updated_", "created_") && Coexec.maybe)) &&
        (ends.empty? || __between?(name, attribute_before_last_save(name), Coexec.applied(self, name.to_s), ends))
    end
    alias attribute_previously_changed? saved_change_to_attribute?

    def __between?(name, old, new, ends)
      { from: old, to: new }.all? do |side, value|
        !ends.key?(side) || value == Coexec.cast(self, name.to_s, ends[side])
      end
    end

    def changed = __assigned.select { |name| attribute_changed?(name) }
    alias changed_attribute_names_to_save changed

    #: () -> bool
    def changed? = !changed.empty? || !!@__will_change || Coexec.has_hidden_changes?(self) || __mutated?
    alias has_changes_to_save? changed?
    def changes = changed.index_with { |name| attribute_change(name) }.with_indifferent_access
    alias changes_to_save changes
    def changed_attributes = changed.index_with { |name| attribute_was(name) }.with_indifferent_access

    #: () -> bool
    def saved_changes? = !saved_changes.empty? || (!!@__has_saved && (Coexec.has_hidden_changes?(self) || __mutated?))

    def saved_changes
      names = (__assigned | %w[id updated_at]).select { |name| saved_change_to_attribute?(name) }
      names.index_with { |name| saved_change_to_attribute(name) }.with_indifferent_access
    end
    alias previous_changes saved_changes

    #: () -> void
    def changes_applied
      __forget_changes(Coexec.assigned(self))
      Coexec.mark_saved(self)
    end

    #: () -> void
    def clear_changes_information
      changes_applied
      @__has_saved = false if @__has_saved
    end

    #: (Array[String | Symbol]) -> void
    def clear_attribute_changes(names)
      __forget_changes(names)
      names.each { |name| Coexec.write_saved(self, name.to_s, read_attribute(name)) }
    end

    # A later save leaves such a change out, whereas the store writes whatever was assigned.
    #: (Array[String | Symbol]) -> void
    def __forget_changes(names)
      is_lost = names.any? { |name| Coexec.kept?(self, name.to_s) && Coexec.changed?(self, name.to_s) }
      Coexec.gap_in("a change that is forgotten before it is saved", self) if is_lost
    end

    # The column that a method such as `title_was` is for.
    #: (Symbol | String) -> String?
    def __column_in(name)
      return unless Coexec.known?(name) && Attributes.general(name)

      Coexec.classes(self).first.__column_for(Attributes.column(name)).then { |own| own if has_attribute?(own) }
    end

    #: (Symbol | String, ?bool) -> bool
    def respond_to?(name, counts_private = false)
      super || Coexec.cases(name) { |own| !!__column_in(own) }
    end

    def method_missing(name, *arguments, **options)
      (column = __column_in(name)) ? send(Attributes.general(name), column, **options) : super
    end
  end
end
