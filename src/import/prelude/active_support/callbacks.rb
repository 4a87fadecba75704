# Chains of callbacks. Each class has its own list for each event.
module ActiveSupport
  module Callbacks
    class Callback
      attr_reader :kind, :filter, :owner, :conditions, :at

      # `conditions` are pairs of a test and the result that it must have.
      def initialize(owner, event, kind, filter, options)
        @owner = owner
        @method_name = options[:method_name] || "#{kind}_#{event}"
        @kind = kind
        @filter = filter
        @at = Coexec.here
        @conditions = Array.wrap(options[:if]).map { |test| [test, true] } +
                      Array.wrap(options[:unless]).map { |test| [test, false] }
        # One that only keeps an association, and does nothing that the application wrote.
        @association = options[:association]
        # It does nothing while this instance variable is unset.
        @slot = options[:slot]
      end

      def association = @association

      def unless(options)
        extra = Array.wrap(options[:if]).map { |test| [test, false] } +
                Array.wrap(options[:unless]).map { |test| [test, true] }
        dup.tap { |copy| copy.instance_variable_set(:@conditions, @conditions + extra) }
      end

      def applies?(object)
        @conditions.empty? || @conditions.all? { |test, wanted| !!Callbacks.invoke(object, test) == wanted }
      end

      def call(object, &rest)
        Coexec.at(@at) do
          next object.send(@filter, &rest) if @filter.is_a?(Symbol)
          next @filter.send(@method_name, object, &rest) unless @filter.is_a?(Proc)

          rest ? object.instance_exec(object, rest, &@filter) : object.instance_exec(object, &@filter)
        end
      end
    end

    def self.invoke(object, code)
      return object.instance_exec(object, &code) if code.is_a?(Proc)
      return object.send(code) if code.is_a?(Symbol)

      [true, false, nil].include?(code) ? code : Coexec.gap("a callback that is computed")
    end

    def self.around?(all) = all.any? { |each| each.kind == :around }
    def self.included(base) = base.extend(ClassMethods)

    module ClassMethods
      #: (*Symbol, **untyped) -> void
      def define_callbacks(*events, **options)
        include Defined
        events.each do |event|
          instance_variable_set(:"@__options_of_#{event}", options)
          define_method("_run_#{event}_callbacks") { |&body| run_callbacks(event, &body) }
        end
      end

      def __callbacks_for(event) = Coexec.setting(self, :"@__on_#{event}") || []

      def set_callback(event, *filters, **options, &block)
        kind = %i[before after around].include?(filters.first) ? filters.shift : :before
        Coexec.setting(self, :"@__options_of_#{event}")&.then do |defined|
          parts = Array(defined[:scope] || :kind).map { |part| part == :kind ? kind : event }
          options = { method_name: parts.join("_") }.merge(options)
        end
        made = (block ? [block, *filters] : filters).map { |filter| Callback.new(self, event, kind, filter, options) }
        __change_callbacks(event) do |all|
          others = all.reject { |old| old.kind == kind && old.filter.is_a?(Symbol) && filters.include?(old.filter) }
          options[:prepend] ? made.reverse + others : others + made
        end
      end

      def skip_callback(event, *filters, **options)
        kind = %i[before after around].include?(filters.first) ? filters.shift : :before
        __change_callbacks(event) do |all|
          all.filter_map do |old|
            next old unless old.kind == kind && filters.include?(old.filter)

            old.unless(options) if options[:if].present? || options[:unless].present?
          end
        end
      end

      def reset_callbacks(event) = __change_callbacks(event) { [] }

      def __change_callbacks(event)
        slot = :"@__on_#{event}"
        below = descendants.select { |each| each.instance_variable_defined?(slot) }
        [self, *below].each { |each| each.instance_variable_set(slot, yield(each.__callbacks_for(event))) }
      end
    end

    # Unlike a model's, a chain from `define_callbacks` runs its `after` callbacks whatever went before.
    module Defined
      #: (Symbol) ?{ () -> untyped } -> untyped
      def run_callbacks(event, &body)
        options = Coexec.setting(self, :"@__options_of_#{event}")
        return super unless options

        state = { value: true }
        __run_defined(Coexec.setting(self, :"@__on_#{event}") || [], options, state, body)
        state[:value]
      end

      #: (Array[Callback], Hash[Symbol, untyped], Hash[Symbol, untyped], Proc?) -> untyped
      def __run_defined(all, options, state, body)
        position = all.index { |each| each.kind == :around }
        level = position ? all.take(position) : all
        Coexec.each_callback(self, level, :before) do |each|
          state[:halted] ||= each.applies?(self) && __halts?(each, options[:terminator])
        end
        if position
          inner = -> { __run_defined(all.drop(position + 1), options, state, body) }
          !state[:halted] && all[position].applies?(self) ? all[position].call(self, &inner) : inner.call
        else
          state[:value] = !state[:halted] && (body ? body.call : true)
        end
        unless state[:halted] && options[:skip_after_callbacks_if_terminated]
          Coexec.each_callback(self, level.reverse, :after) { |each| each.call(self) if each.applies?(self) }
        end
        state[:value]
      end

      #: (Callback, Proc?) -> boolish
      def __halts?(callback, terminator)
        return terminator.call(self, -> { callback.call(self) }) if terminator

        !catch(:abort) { callback.call(self).then { true } }
      end
    end

    # Gives false if a callback halts the chain, and else what the block gives.
    def run_callbacks(event, &body)
      all = Coexec.setting(self, :"@__on_#{event}")
      body ||= -> { true }
      return body.call unless all
      return __run_level(all, event, &body) unless Callbacks.around?(all)

      Coexec.cases(all) { |own| __run_nested(own, event, &body) }
    end

    def __run_nested(all, event, &body)
      position = all.index { |each| each.kind == :around }
      return __run_level(all, event, &body) unless position

      around = all[position]
      __run_level(all.take(position), event) do
        result = nil
        inner = -> { result = __run_nested(all.drop(position + 1), event, &body) }
        around.applies?(self) ? __run_around(around, inner) : inner.call
        result
      end
    end

    def __run_level(all, event)
      return false unless catch(:abort) do
        Coexec.each_callback(self, all, :before) { |each| throw :abort if each.applies?(self) && !__run_before(each) }
      end

      result = yield
      return false if result == false && __stops_at_false?(event)

      Coexec.each_callback(self, all.reverse, :after) { |each| __run_after(each) if each.applies?(self) }
      result
    end

    # Whether the chain goes on.
    def __run_before(callback)
      callback.call(self)
      true
    end

    def __run_after(callback) = callback.call(self)
    def __run_around(callback, inner) = callback.call(self, &inner)
    def __stops_at_false?(_event) = true
  end
end
