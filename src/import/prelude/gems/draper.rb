# Gems: draper
module Draper
  module Delegating
    #: (Symbol, *untyped) -> bool
    def respond_to_missing?(name, *) = object.respond_to?(name)

    #: (Symbol, *untyped) ?{ (*untyped) -> untyped } -> untyped
    def method_missing(name, *arguments, &block) = object.send(name, *arguments, &block)
  end

  class Decorator
    include Coexec::Declared

    attr_reader :object
    attr_accessor :context
    alias model object

    class << self
      #: (untyped, **untyped) -> Decorator
      def decorate(object, **options) = new(object, **options)

      #: (untyped, **untyped) -> Array[Decorator]
      def decorate_collection(all, **options) = all.map { |each| new(each, **options) }

      #: () -> void
      def delegate_all = include(Delegating)

      #: (*Symbol, **untyped) -> void
      def delegate(*names, **options) = super(*names, to: :object, **options)

      #: (untyped) -> void
      def decorates(model) = alias_method(model.to_s.underscore, :object)

      #: (Class) -> void
      def inherited(subclass)
        subclass.decorates(subclass.name.demodulize.delete_suffix("Decorator")) if subclass.name
      end

      #: (*Symbol, ?with: Class?, ?scope: Symbol?, **untyped) -> void
      def decorates_association(*names, with: nil, scope: nil, **)
        names.each do |name|
          define_method(name) do
            held = object.send(name).then { |own| scope ? own.send(scope) : own }
            wrap = ->(record) { with ? with.new(record) : record.decorate }
            held.is_a?(Enumerable) ? held.map(&wrap) : held&.then(&wrap)
          end
        end
      end
      alias decorates_associations decorates_association
    end

    #: (untyped, ?context: untyped) -> void
    def initialize(object, context: {})
      Coexec.note_gaps(self)
      @object = object
      @context = context
    end

    #: (Module) -> bool
    def is_a?(other) = super || object.is_a?(other)
    alias kind_of? is_a?

    #: (untyped) -> bool
    def ==(other) = object == (Decorator === other ? other.object : other)

    inert :h, :helpers, gives: :anything
    inert :l, :localize, gives: :text
  end
end

class ActiveRecord::Base
  class << self
    #: () -> Class?
    def decorator_class
      Object.__constant("#{name}Decorator") || superclass.decorator_class unless self == ActiveRecord::Base
    end

    #: (**untyped) -> untyped
    def decorate(**options) = all.map { |each| each.decorate(**options) }
  end

  #: () -> Class?
  def decorator_class = Coexec.cases(self.class, &:decorator_class)

  #: (**untyped) -> untyped
  def decorate(**options)
    decorator_class&.decorate(self, **options) || Coexec.gap("a decorator that is not in the application")
  end
end

ActionController::Metal.singleton_class.inert :decorates_assigned
