# Gems: dry-struct
# A type may refuse any value, and one that coerces gives any plain value. Constructors and defaults are followed.
# A map of structs that hold only plain values may hold any such structs.
module Dry
  module Types
    class Type
      attr_reader :__default

      # Its parts are kept so that outside code which is given it is seen to be given them.
      #: (*untyped, ?default: Proc?) { (untyped) -> untyped } -> void
      def initialize(*parts, default: nil, &cast)
        @parts = parts
        @__default = default
        @cast = cast
      end

      #: (untyped) -> untyped
      def __cast(value) = @cast.call(value)

      # What stands for all its values, or nil if one of them may hold a record or be changed in place.
      #: () -> Proc?
      def __sampler = @sampler

      #: (Proc?) -> self
      def __sampled_by(sampler) = tap { @sampler = sampler }

      #: (*untyped) -> untyped
      def call(*given, &fallback)
        return Coexec.gap("a type that is called with a block") if fallback

        Coexec.may_raise
        given.empty? ? @__default&.call : __cast(given[0])
      end
      alias [] call

      #: (?untyped, *untyped) ?{ (*untyped) -> untyped } -> Type
      def default(value = nil, *, &block)
        maker = block || (value if value.is_a?(Proc))
        default = proc { maker ? maker.call(*[self].take(maker.arity.abs)) : value }
        Type.new(@parts, value, maker, default: default, &@cast).__sampled_by(@sampler)
      end

      #: () -> Type
      def optional
        sampler = @sampler && proc { @sampler.call if Coexec.maybe }
        Type.new(@parts) { |value| __cast(value) unless value.nil? }.__sampled_by(sampler)
      end

      #: (untyped) -> Type
      def |(other)
        own = Types.of(other)
        # The first may have run its constructor before it refuses a value.
        Type.new(@parts, own) { |value| Coexec.maybe ? own.__cast(value) : __either(own, value) }
      end

      #: (Type, untyped) -> untyped
      def __either(other, value) = __cast(value).then { |first| Coexec.maybe ? first : other.__cast(value) }

      #: (*untyped) -> Type
      def enum(*values) = values.first.is_a?(Hash) ? UNKNOWN : self

      #: (?untyped) ?{ (untyped) -> untyped } -> Type
      def constructor(code = nil, &block)
        code ||= block
        return UNKNOWN if @__default || !code.is_a?(Proc) || code.arity == 2

        Type.new(@parts, code) { |value| __cast(code.call(value)) }
      end

      #: (untyped) -> Type
      def of(member)
        own = Types.of(member)
        Type.new(@parts, own) { |all| __cast(all).map { |each| own.__cast(each) } }
      end

      #: (untyped, untyped) -> Type
      def map(key, value)
        keys, values = [key, value].map { |each| Types.of(each) }
        if Coexec.booting? && keys.__sampler && value.is_a?(Class) && value < Dry::Struct && value.__flat?
          table = Table.new(value)
          return Type.new(@parts, values) { |all| table.__take(__cast(all), values) }.__sampled_by(proc { table })
        end

        Type.new(@parts, keys, values) do |all|
          __cast(all).to_h { |name, each| [keys.__cast(name), values.__cast(each)] }
        end
      end

      %i[constrained meta omittable].each { |name| define_method(name) { |*| self } }

      #: (Symbol, *untyped) -> untyped
      def method_missing(name, *) = Coexec.booting? ? UNKNOWN : Coexec.gap("`#{name}` of a type")
    end

    # A hash whose entries are not followed. Each look at it finds any structs of a class.
    class Table
      WRITERS = %i[[]= store update merge! replace transform_values! transform_keys! deep_merge! reverse_merge!
                   default= default_proc=].freeze

      module Matching
        #: (untyped) -> bool
        def ===(other) = super || (!Coexec.data?(other) && Table === other)
      end

      #: (Class) -> void
      def initialize(struct)
        @struct = struct
        Hash.extend(Matching)
        Coexec.once_loaded { settle }
      end

      #: (untyped, Type) -> Table
      def __take(all, type) = tap { all.each_value { |each| admit(type.__cast(each)) } unless equal?(all) }

      #: (untyped) -> Struct?
      def [](_key) = (sample if Coexec.maybe)

      #: (untyped, untyped) -> untyped
      def store(key, value)
        Coexec.gap_if_writing("a key of a typed hash that may write", key)
        admit(value).then { value }
      end
      alias []= store

      #: (*untyped) -> Table
      def update(*others, &block)
        return Coexec.gap("`update` of a typed hash, with a block") if block

        tap { others.each { |other| other.each { |key, value| store(key, value) } } }
      end
      alias merge! update
      alias replace update

      #: () -> Table
      def clear = self

      #: () -> Array[Struct]
      def values = Coexec.unknown.to_a.map { sample }

      #: () -> Hash[untyped, Struct]
      def to_hash = Coexec.unknown.to_a.to_h { [Coexec.unknown, sample] }

      #: () -> Array[untyped]
      def __splat = to_hash.to_a

      #: (Module) -> bool
      def is_a?(other) = {}.is_a?(other)
      alias kind_of? is_a?

      #: () -> Class
      def class = Hash

      inert :==, :blank?, gives: :maybe

      #: (Symbol, *untyped) -> bool
      def respond_to_missing?(name, *) = {}.respond_to?(name)

      # A method that gives the hash itself must not give a copy that keeps what is put in it.
      #: (Symbol, *untyped) ?{ (*untyped) -> untyped } -> untyped
      def method_missing(name, *arguments, &block)
        return Coexec.gap("`#{name}` of a typed hash") if WRITERS.include?(name)

        copy = to_hash
        Coexec.cases(copy.send(name, *arguments, &block)) { |own| !Coexec.data?(own) && copy.equal?(own) ? self : own }
      end

      private

      # Whoever is given the table is given whatever a subclass may hold.
      #: () -> void
      def settle
        @kinds = [@struct, *@struct.descendants].each(&:__watch_state)
        @held = Coexec.anything unless @kinds.all?(&:__flat?)
      end

      #: () -> Struct
      def sample = Coexec.cases(Coexec.any_of(@kinds || [@struct]), &:__sample)

      #: (untyped) -> void
      def admit(value)
        Coexec.cases(value) do |own|
          is_fit = Coexec.data?(own) ? !Coexec.can_write?(own) : own.nil? || (own.is_a?(@struct) && own.__list)
          Coexec.gap("a value that a typed hash is not known to hold") unless is_fit
        end
      end
    end

    UNKNOWN = Type.new(Coexec.anything) { Coexec.gap("a type that is not known") }
    SAME = Type.new { |value| value }
    SCALAR = Type.new { |value| value }.__sampled_by(proc { Coexec.unknown })
    COERCED = Type.new { Coexec.unknown }.__sampled_by(proc { Coexec.unknown })

    class << self
      #: (untyped) -> Type
      def of(given)
        return UNKNOWN if Coexec.data?(given)
        return given.__type if given.is_a?(Class) && given <= Dry::Struct

        given.is_a?(Type) ? given : UNKNOWN
      end

      #: (Module, Type) -> Module
      def fill(holder, scalar)
        %w[String Integer Float Decimal Bool True False Nil Symbol Date DateTime Time Range].each do |name|
          holder.const_set(name, scalar)
        end
        loose = [SCALAR, SAME].include?(scalar) ? SAME : UNKNOWN
        %w[Array Hash Any Class].each { |name| holder.const_set(name, loose) }
        holder
      end
    end

    module Builders
      #: (untyped) -> Type
      def Array(member) = SAME.of(member)

      #: (untyped, untyped) -> Type
      def Map(key, value) = SAME.map(key, value)

      %i[Instance Strict Nominal Value Constant Interface].each { |name| define_method(name) { |*| SAME } }
      %i[Hash Constructor].each { |name| define_method(name) { |*| UNKNOWN } }
    end

    #: (Type) -> Module
    def self.bundle(usual)
      fill(Module.new, usual).tap do |holder|
        { Strict: SCALAR, Nominal: SAME, Coercible: COERCED, Params: COERCED, JSON: COERCED }.each do |name, scalar|
          holder.const_set(name, fill(Module.new, scalar))
        end
        holder.define_singleton_method(:included) { |base| base.extend(Builders) }
      end
    end
  end

  # Arguments choose which types have the short names.
  #: (*untyped) -> Module
  def self.Types(*given) = given.empty? ? (@types ||= Types.bundle(Types::SCALAR)) : Types.bundle(Types::UNKNOWN)

  class Struct
    class << self
      #: () -> Hash[Symbol, Types::Type]
      def __schema = self == Struct ? {} : superclass.__schema.merge(@__schema || {})

      #: () -> Types::Type
      def __type
        Types::Type.new(self) do |value|
          Coexec.cases(value) { |own| !Coexec.data?(own) && own.is_a?(self) ? own : new(own) }
        end
      end

      #: (Symbol, ?untyped) ?{ () -> void } -> void
      def attribute(name, type = nil, &block)
        return Coexec.gap("a struct that is declared in a block") if block

        name = name.to_s.chomp("?").to_sym
        (@__schema ||= {})[name] = Types.of(type)
        define_method(name) { @attributes[name] } unless Coexec.overrides?(self, name)
      end
      alias attribute? attribute

      #: (Hash[Symbol, untyped]) -> void
      def attributes(types) = types.each { |name, type| attribute(name, type) }

      #: (Class) -> void
      def attributes_from(other) = attributes(other.__schema)

      #: (?Proc?) ?{ (untyped) -> untyped } -> void
      def transform_keys(code = nil, &block) = @__key_of = code || block

      #: () -> Array[Symbol]
      def attribute_names = __schema.keys

      #: (Symbol) -> bool
      def has_attribute?(name) = __schema.key?(name)

      #: () -> Types::Type
      def optional = __type.optional

      #: (untyped) -> Types::Type
      def |(other) = __type | other

      %i[transform_types schema].each do |name|
        define_method(name) { |*| Coexec.gap("`#{name}` of a struct") }
      end

      #: (?untyped) -> Struct
      def new(given = {})
        Coexec.note_gaps(self)
        Coexec.may_raise
        Coexec.cases(given) { |own| !Coexec.data?(own) && own.instance_of?(self) ? own : load(__cast(own, true)) }
      end
      alias [] new
      alias call new

      #: (Hash[Symbol, untyped]) -> Struct
      def load(attributes) = allocate.tap { |made| made.send(:initialize, attributes) }

      #: () -> bool
      def __flat? = __schema.values.all?(&:__sampler)

      #: () -> Struct
      def __sample
        Coexec.note_gaps(self)
        attributes = __schema.transform_values { |type| type.__sampler ? type.__sampler.call : Coexec.anything }
        allocate.tap { |made| made.__become(attributes) }
      end

      # A table forgets the variables of its structs, so its own methods must leave none.
      #: () -> void
      def __watch_state
        return if @__is_watched

        @__is_watched = true
        names = ancestors.reject(&:__prelude?).flat_map { |each| each.instance_methods(false) }
        watcher = Coexec.own_module
        names.select { |name| Coexec.overrides?(self, name) }.each do |name|
          watcher.define_method(name) do |*arguments, **options, &block|
            super(*arguments, **options, &block)
          ensure
            Coexec.gap("a struct in a typed hash that has variables of its own") if @__is_listed && __has_state?
          end
        end
        prepend watcher
      end

      #: (untyped, bool) -> Hash[Symbol, untyped]
      def __cast(given, takes_defaults)
        unless Coexec.data?(given)
          key_of = Coexec.setting(self, :@__key_of)
          given = key_of ? given.to_h.transform_keys(&key_of) : given.to_h
        end
        __schema.each_with_object({}) do |(name, type), all|
          if given.key?(name)
            all[name] = type.__cast(given[name])
          elsif takes_defaults && type.__default
            all[name] = type.__default.call
          end
        end
      end
    end

    attr_reader :attributes

    #: (Hash[Symbol, untyped]) -> void
    def initialize(attributes)
      @attributes = attributes
    end

    #: (Hash[Symbol, untyped]) -> void
    def __become(attributes)
      @attributes = attributes
      @__is_listed = true
    end

    #: () -> bool
    def __has_state? = (instance_variables - %i[@attributes @__is_listed]).any?

    # Notes that a table holds it, and says whether any struct of its class can stand for it.
    #: () -> bool
    def __list
      @__is_listed = true
      loose = self.class.__schema.reject { |_, type| type.__sampler }.keys.map { |name| @attributes[name] }
      !__has_state? && loose.all? { |value| Coexec.data?(value) || value.nil? || value.is_a?(ActiveRecord::Base) }
    end

    #: (Symbol) -> untyped
    def [](name) = @attributes[name]

    #: (untyped) -> Struct
    def new(changes) = Coexec.may_raise.then { self.class.load(@attributes.merge(self.class.__cast(changes, false))) }

    #: () -> Hash[Symbol, untyped]
    def to_h = @attributes.transform_values { |value| __plain(value) }
    alias to_hash to_h

    #: (untyped) -> Hash[Symbol, untyped]
    def deconstruct_keys(_keys) = @attributes

    #: (untyped) -> bool
    def ==(other) = equal?(other) || (other.is_a?(self.class) && Coexec.maybe)
    alias eql? ==

    #: (untyped) -> untyped
    def __plain(value)
      Coexec.cases(value) do |own|
        next own if Coexec.data?(own)

        case own
        when Struct then own.to_h
        when Hash then own.transform_values { |inner| __plain(inner) }
        when Array, ActiveRecord::Relation then own.map { |inner| __plain(inner) }
        else own
        end
      end
    end
  end
end
