# Gems: active_model_serializers
# Serialising is not followed. Outside `render`, it is a gap if a serialiser that it may reach may write.
module ActiveModel
  class Serializer
    include Coexec::Declared

    class << self
      # The names that it reads, and its blocks and conditions.
      #: () -> Array[untyped]
      def __code = Coexec.setting(self, :@__code) || []

      #: (*untyped, **untyped) ?{ (*untyped) -> untyped } -> void
      def __keep(*names, **options, &block)
        @__code = [*__code, *names, *options.values_at(:if, :unless), block].compact
      end
      %i[attribute link meta].each { |name| alias_method name, :__keep }

      #: (*untyped) -> void
      def attributes(*names)
        __keep(*names.flatten)
        # Only before version 0.10 does each become a method, and after that a call of it fails.
        names.flatten.each do |name|
          define_method(name) { object.send(name) } unless method_defined?(name)
        end
      end

      # Which serialiser an association gets depends on its records.
      #: (*Symbol, **untyped) ?{ (*untyped) -> untyped } -> void
      def has_many(*names, **options, &block)
        @__nests = true
        attributes(*names)
        __keep(**options, &block)
      end
      alias has_one has_many
      alias belongs_to has_many

      #: () -> void
      def __serialize
        reached = Coexec.setting(self, :@__nests) ? Serializer.descendants : [self]
        reached.each { |each| Coexec.note_gaps(each) }
        Coexec.gap_if_writing("a serialiser that may write", *reached, *reached.flat_map(&:__code))
      end

      inert :root, :root=, :embed, :format_keys, :type, :cache, gives: nil

      #: () { (untyped) -> void } -> void
      def setup = yield(Coexec::Silent.new)

      #: () -> Coexec::Silent
      def config = Coexec::Silent.new
    end

    attr_accessor :object, :scope, :context, :root, :meta, :meta_key, :key_format, :polymorphic
    attr_writer :serialization_options
    attr_reader :instance_options

    #: (untyped, ?Hash[Symbol, untyped]) -> void
    def initialize(object, options = {})
      Coexec.note_gaps(self)
      @object = object
      @instance_options = options
      @scope, @context, @root, @meta = options.values_at(:scope, :context, :root, :meta)
    end

    #: () -> Hash[Symbol, untyped]
    def serialization_options = @serialization_options || {}

    #: (*untyped) -> String
    def to_json(*) = method_missing(:to_json).then { Coexec.text }

    #: (*untyped) -> untyped
    def as_json(*) = method_missing(:as_json)

    # Any other method of the gem's may serialise, and may give a record.
    #: (Symbol, *untyped) ?{ (*untyped) -> untyped } -> untyped
    def method_missing(name, *, &block)
      return Coexec.text if name.end_with?("_path", "_url")

      Coexec.cases(self.class, &:__serialize)
      Coexec.run_unseen(name, block) if block
      Coexec.may_raise.then { Coexec.anything }
    end
  end
end
