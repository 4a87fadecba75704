# Concerns, delegation and attributes of classes.
class Module
  def delegate(*names, to:, prefix: nil, allow_nil: false, **)
    stem = prefix == true ? "#{to}_" : prefix ? "#{prefix}_" : ""
    at = Coexec.here
    names.each do |name|
      define_method("#{stem}#{name}") do |*arguments, **options, &block|
        target = __delegate(to)
        unless allow_nil && target.nil?
          Coexec.at(Coexec.here || at) { target.send(name, *arguments, **options, &block) }
        end
      end
    end
  end

  def delegate_missing_to(target, allow_nil: false)
    define_method(:respond_to_missing?) { |*| true }
    define_method(:method_missing) do |name, *arguments, **options, &block|
      object = __delegate(target)
      object.send(name, *arguments, **options, &block) unless allow_nil && object.nil?
    end
  end

  def mattr_accessor(*names, default: nil, **)
    owner = self
    names.each do |name|
      slot = :"@@#{name}"
      if block_given? || !default.nil? || !instance_variable_defined?(slot)
        instance_variable_set(slot, block_given? && default.nil? ? yield : default)
      end
      [self, singleton_class].each do |holder|
        holder.define_method(name) { owner.instance_variable_get(slot) }
        holder.define_method("#{name}=") { |value| owner.instance_variable_set(slot, value) }
      end
    end
  end

  %i[mattr_reader mattr_writer cattr_accessor cattr_reader cattr_writer thread_mattr_accessor
     thread_cattr_accessor].each do |name|
    alias_method name, :mattr_accessor
  end

  def class_attribute(*names, default: nil, **)
    names.each do |name|
      slot = :"@#{name}"
      instance_variable_set(slot, default)
      define_singleton_method(name) { Coexec.setting(self, slot) }
      define_method(name) do
        instance_variable_defined?(slot) ? instance_variable_get(slot) : Coexec.setting(self, slot)
      end
      [self, singleton_class].each do |holder|
        holder.attr_writer(name)
        holder.define_method("#{name}?") { !!send(name) }
      end
    end
  end

  def alias_attribute(new_name, old_name)
    ["", "?", "="].each do |ending|
      define_method("#{new_name}#{ending}") { |*arguments| send("#{old_name}#{ending}", *arguments) }
    end
  end

  def concerning(name, prepend: false, &block)
    concern = const_set(name, Module.new.extend(ActiveSupport::Concern))
    concern.module_eval(&block)
    prepend ? self.prepend(concern) : include(concern)
  end

  def module_parent = name&.include?("::") ? name.deconstantize.constantize : Object
  def module_parents = self == Object ? [] : [module_parent] + module_parent.module_parents
  def module_parent_name = (name.deconstantize if name&.include?("::"))
  def anonymous? = name.nil?
  def redefine_method(name, &block) = define_method(name, &block)
  inert :silence_redefinition_of_method, :remove_possible_method, gives: nil
end

module ActiveSupport
  module Autoload; end
  module DescendantsTracker; end

  module Concern
    def self.extended(base) = base.instance_variable_set(:@__needs, [])

    def append_features(base) = __mix_into(base, @__on_include) { super(base) }

    #: (untyped) -> untyped
    def prepend_features(base) = __mix_into(base, @__on_prepend, :prepend) { super(base) }

    def included(base = nil, &block) = (@__on_include = block unless base)
    def prepended(base = nil, &block) = (@__on_prepend = block unless base)

    def class_methods(&block)
      (__own_constant(:ClassMethods) || const_set(:ClassMethods, Module.new)).module_eval(&block)
    end

    #: (Module, Proc?, ?Symbol) { () -> void } -> void
    def __mix_into(base, hook, how = :include)
      return base.instance_variable_get(:@__needs) << self if base.instance_variable_defined?(:@__needs)
      return if base <= self

      @__needs.each { |other| base.send(how, other) }
      yield
      class_methods = __own_constant(:ClassMethods)
      (how == :include ? base.extend(class_methods) : base.singleton_class.prepend(class_methods)) if class_methods
      base.class_eval(&hook) if hook
    end
  end

  module Configurable
    extend Concern

    class_methods do
      def config_accessor(*names, **options, &block) = mattr_accessor(*names, **options, &block)
      def config = @__config ||= Coexec::Configuration.new

      #: () { (untyped) -> void } -> void
      def configure = yield(config)

      #: (Class) -> void
      def inherited(subclass) = super.then { subclass.instance_variable_set(:@__config, config.dup) }
    end

    #: () -> untyped
    def config = @__config ||= self.class.config.dup
  end

  # One object for each request, whose methods the class has too.
  class CurrentAttributes
    class << self
      def attribute(*names, default: nil)
        holder = Module.new
        include(holder)
        names.each do |name|
          slot = :"@#{name}"
          # Else Kernel's method of that name would be found.
          define_singleton_method(name) { instance.send(name) } if Object.method_defined?(name)
          holder.attr_writer(name)
          holder.define_method(name) do
            if !default.nil? && !instance_variable_defined?(slot)
              instance_variable_set(slot, default.is_a?(Proc) ? default.call : default.dup)
            end
            instance_variable_get(slot)
          end
        end
        @__names = (@__names || []) + names
      end

      def inherited(subclass) = subclass.instance_variable_set(:@__instance, subclass.allocate)
      def instance = @__instance
      def with(...) = instance.with(...)
      def respond_to_missing?(*) = true
      def method_missing(name, *arguments, **options, &block) = instance.send(name, *arguments, **options, &block)

      #: () -> untyped
      def reset_all = CurrentAttributes.descendants.each { |each| each.instance.reset }
      alias clear_all reset_all

      # Rails also resets after each request and each job.
      #: (*untyped) ?{ () -> void } -> void
      def resets(*filters, &block)
        @__on_reset = [*@__on_reset, *filters, block].compact
        Coexec.entry(:other, "#{name}.reset", Coexec.line(self), []) { instance.__reset_from_any_state }
      end
      alias after_reset resets
      alias before_reset resets
    end

    def set(values = {}, &block) = with(**values) { block.call }
    def attributes = Coexec.setting(self, :@__names).to_h { |name| [name, send(name)] }

    #: () -> untyped
    def reset
      Coexec.setting(self, :@__on_reset)&.each { |each| each.is_a?(Symbol) ? send(each) : instance_exec(&each) }
      Coexec.setting(self, :@__names)&.each { |name| instance_variable_set("@#{name}", nil) }
    end

    #: () -> untyped
    def __reset_from_any_state
      Coexec.setting(self, :@__names)&.each { |name| instance_variable_set("@#{name}", Coexec.anything) }
      reset
    end
  end

  module Rescuable
    extend Concern

    class_methods do
      def rescue_from(*classes, with: nil, &block)
        classes = classes.map { |each| each.is_a?(String) ? each.safe_constantize : each }
        @__rescuers = [[classes, with || block]] + (Coexec.setting(self, :@__rescuers) || [])
      end
    end

    # Where nothing follows, handlers matter only if one of them may write.
    def __rescuing(is_last = true, &block)
      return __rescuing_by_override(&block) if Coexec.overrides?(self.class, :rescue_with_handler)

      rescuers = Coexec.setting(self, :@__rescuers) || []
      return yield if rescuers.empty?
      return yield if is_last && rescuers.none? { |_, handler| __may_write?(handler) }

      begin
        # Rails raises errors of its own before the work begins.
        Coexec.may_raise
        yield
      rescue Coexec::Caused => e
        rescue_with_handler(e.cause) || raise(e)
      rescue *rescuers.flat_map(&:first) => e
        _, handler = rescuers.detect { |classes, _| classes.any? { |each| e.is_a?(each) } } || Coexec.any_of(rescuers)
        __handle(handler, e)
        e
      end
    end

    #: () { () -> untyped } -> untyped
    def __rescuing_by_override
      Coexec.may_raise
      yield
    rescue StandardError => e
      rescue_with_handler(e) ? e : raise(e)
    end

    #: (Exception) -> Exception?
    def rescue_with_handler(error)
      rescuers = Coexec.setting(self, :@__rescuers) || []
      _, handler = rescuers.detect do |classes, _|
        classes.any? { |each| error.is_a?(each) } || (error.is_a?(Coexec::OutsideError) && Coexec.maybe)
      end
      __handle(handler, error).then { error } if handler
    end

    # Its text tells what it may do with state that only the action sets, and a trial what its text hides.
    #: (Symbol | Proc) -> bool
    def __may_write?(handler)
      Coexec.writer?(handler) || Coexec.can_write?(handler) || Coexec.writes? { __handle(handler, Coexec.unknown) }
    end

    def __handle(handler, error)
      Coexec.cases(handler) { |own| own.is_a?(Symbol) ? send(own, error) : instance_exec(error, &own) }
    end
  end
end
