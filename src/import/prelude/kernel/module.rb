# What classes and modules can do. Everything else is written with it.
class Module
  def include(*modules)
    modules.reverse.__each do |other|
      next Coexec.outside_call(self, :include, other) unless other.is_a?(Module)

      __mixing_outside(other) if other.__outside?
      other.append_features(self)
      other.included(self)
    end
    self
  end

  def prepend(*modules)
    modules.reverse.__each do |other|
      __mixing_outside(other) if other.__outside?
      other.prepend_features(self)
      other.prepended(self)
    end
    self
  end

  def extend(*modules)
    modules.reverse.__each do |other|
      __mixing_outside(other) if other.__outside?
      other.append_features(singleton_class)
      other.extended(self)
    end
    self
  end

  def __mixing_outside(_other) = nil
  def included(_base = nil) = nil
  def prepended(_base = nil) = nil
  def extended(_base) = nil
  def inherited(_subclass) = nil

  # Defines methods that write nothing, whatever they are given, and whose results are unknown.
  def inert(*names, gives: :unknown)
    names.__each do |name|
      define_method(name) do |*_arguments, &block|
        Coexec.run_unseen(name, block) if block
        gives == :self ? self : gives && Coexec.send(gives)
      end
    end
  end

  def <(other) = self != other && (self <= other || (false if other <= self))
  def >(other) = other < self
  def >=(other) = other <= self
  def include?(other) = self < other
  def to_s = name || "Class"
  def inspect = to_s
  def subclasses = descendants.select { |each| each.superclass == self }
  def included_modules = ancestors.reject { |each| each.is_a?(Class) }
  def define_singleton_method(name, body = nil, &block) = singleton_class.define_method(name, &block || body)
  def undef_method(*names) = remove_method(*names)

  # `using` is not followed, so whatever uses the class is marked.
  #: (Module) { () -> void } -> void
  def refine(target, &block)
    made = Module.new(&block)
    hides = made.instance_methods(false).any? { |name| target.method_defined?(name) }
    target.class_eval { hides ? Coexec.gap("a refinement") : Coexec.gap_if_writing("a refinement", made) }
  end

  def class_variable_get(name) = Coexec.setting(self, name)
  def class_variable_set(name, value) = instance_variable_set(name, value)
  def class_variable_defined?(name) = !class_variable_get(name).nil?
  def instance_method(name) = UnboundMethod.new(self, name)

  def const_get(name, _inherits = true)
    __constant(name) || (Coexec.known?(name) ? Coexec.outside : Coexec.any_class(self, name))
  end

  def const_defined?(name, inherits = true)
    return Coexec.maybe unless Coexec.known?(name)

    found = inherits ? __constant(name) : __own_constant(name)
    found ? true : self == Object && Coexec.maybe
  end

  inert :private_constant, :public_constant, :private_class_method, :public_class_method, :deprecate_constant,
        :autoload, :remove_const, :ruby2_keywords, :deprecate, :autoload_under, :eager_autoload, gives: nil
end

module Coexec
  # For objects that can write to the store, and classes that can.
  module Handle; end

  # For those that act on it there and then. What they do while booting is in no action.
  module Direct
    include Handle

    #: (*untyped) ?{ (*untyped) -> untyped } -> untyped
    def method_missing(name, ...) = Coexec.booting? ? Coexec.anything : Coexec.outside_call(self, name, ...)
  end

  # For classes whose declarations decide what runs.
  module Declared; end
  # For classes whose bodies set up the whole application.
  module Setup; end
  # For objects that outside code can't write by, whatever they hold.
  module Sealed; end
  # For objects that are an array or a hash here, and may be neither to the application.
  module Disguised; end

  # A block that Rails or a gem calls when it likes.
  def self.run_unseen(name, block)
    return any_times { block.call(unknown, unknown) } unless booting?

    gap_if_writing("a block for `#{name}` that may write", block)
  end
end
