# Gems: active_interaction
module ActiveInteraction
  class InvalidInteractionError < StandardError; end

  # Any of its inputs may be found invalid.
  class Base
    include ActiveModel::Validations

    attr_reader :result, :inputs

    class << self
      def run(inputs = {}) = new(inputs).tap(&:__run)
      def run!(inputs = {}) = run(inputs).then { |outcome| outcome.valid? ? outcome.result : raise(InvalidInteractionError) }

      %i[array boolean date date_time decimal file float hash integer interface object record string symbol time].each do |kind|
        define_method(kind) { |*names, **options| names.each { |name| __input(kind, name, options) } }
      end

      def __input(kind, name, options)
        attr_accessor name

        define_method("#{name}?") { !send(name).nil? }
        @__inputs = (Coexec.setting(self, :@__inputs) || []) + [[kind, name, options]]
      end
    end

    def initialize(given = {})
      given = given.with_indifferent_access
      @inputs = (Coexec.setting(self, :@__inputs) || []).to_h { |kind, name, options| [name, send("#{name}=", __cast(kind, name, given[name], options))] }
    end

    def __cast(kind, name, value, options)
      return options[:default].is_a?(Proc) ? instance_exec(&options[:default]) : options[:default] if value.nil?
      return ActiveModel::Type.cast(kind, value) if %i[boolean integer].include?(kind)

      kind == :record && !value.is_a?(ActiveRecord::Base) ? (options[:class] || name).to_s.camelize.constantize.send(options[:finder] || :find, value) : value
    end

    def valid?(*) = @__has_run ? errors.empty? : super
    def compose(other, inputs = {}) = other.run(inputs).then { |outcome| outcome.valid? ? outcome.result : errors.add && throw(:interrupt) }

    def __run
      Coexec.maybe ? errors.add : valid? && catch(:interrupt) { run_callbacks(:execute) { (@result = execute).then { true } } }
      @__has_run = true
    end
  end
end
