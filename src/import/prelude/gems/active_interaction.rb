# Gems: active_interaction
module ActiveInteraction
  class Error < StandardError; end
  class InvalidInteractionError < Error; end
  class Interrupt < Error; end

  KINDS = %i[array boolean date date_time decimal file float hash integer interface object record string symbol
             time].freeze

  # One input, with those that its block declares inside it.
  class Filter
    attr_reader :name

    #: (Symbol, Symbol?, Hash[Symbol, untyped], Proc?) -> void
    def initialize(kind, name, options, block)
      @kind = kind
      @name = name
      @options = options
      @inner = []
      instance_eval(&block) if block
    end

    KINDS.each do |kind|
      define_method(kind) do |*names, **options, &block|
        (names.empty? ? [@name.to_s.singularize] : names).each { |own| @inner << Filter.new(kind, own, options, block) }
      end
    end

    #: (untyped, Base) -> untyped
    def cast(value, interaction)
      # An empty string stands for nothing, except where a string is wanted.
      return convert(value, interaction) unless value.nil? || (@kind != :string && value == "")

      interaction.__reject unless @options.key?(:default)
      default = @options[:default].is_a?(Proc) ? interaction.instance_exec(&@options[:default]) : @options[:default]
      convert(default, interaction) unless default.nil?
    end

    #: (untyped, Base) -> untyped
    def convert(value, interaction)
      case @kind
      when :boolean, :integer then ActiveModel::Type.cast(@kind, value)
      when :symbol then value.to_sym
      when :string then @options[:strip] == false ? value : value.to_s.strip
      when :array then @inner.empty? ? value.to_a : value.map { |each| @inner.first.cast(each, interaction) }
      when :hash then pairs(value.with_indifferent_access, interaction)
      when :record, :object then instance(value, interaction)
      else value
      end
    end

    #: (untyped, Base) -> untyped
    def pairs(given, interaction)
      own = @inner.to_h { |each| [each.name, each.cast(given[each.name], interaction)] }.with_indifferent_access
      @options[:strip] == false ? given.merge(own) : own
    end

    #: (untyped, Base) -> untyped
    def instance(value, interaction)
      how = @kind == :record ? @options[:finder] || :find : @options[:converter]
      model = (@options[:class] || name).to_s.camelize.constantize
      return value if !how || (!Coexec.data?(value) && value.is_a?(model))

      (how.is_a?(Proc) ? how.call(value) : model.send(how, value)) || interaction.__reject
    rescue ActiveRecord::RecordNotFound
      interaction.__reject
    end
  end

  # Any of its inputs may be found invalid.
  class Base
    include Coexec::Declared
    include ActiveModel::Validations

    attr_reader :result, :inputs

    class << self
      #: (?untyped) -> Base
      def run(inputs = {}) = new(inputs).tap(&:__run)

      #: (?untyped) -> untyped
      def run!(inputs = {}) = run(inputs).then { |own| own.valid? ? own.result : raise(InvalidInteractionError) }

      KINDS.each do |kind|
        define_method(kind) do |*names, **options, &block|
          names.each { |name| __add_filter(Filter.new(kind, name, options, block)) }
        end
      end

      #: (Class, ?only: untyped, ?except: untyped) -> void
      def import_filters(other, only: nil, except: nil)
        wanted = other.__filters.select { |each| !only || Array(only).include?(each.name) }
        wanted.each { |each| __add_filter(each) unless Array(except).include?(each.name) }
      end

      #: () -> Array[Filter]
      def __filters = Coexec.setting(self, :@__filters) || []

      #: (Filter) -> void
      def __add_filter(filter)
        attr_accessor filter.name

        alias_method "#{filter.name}?", filter.name
        @__filters = __filters.reject { |each| each.name == filter.name } + [filter]
      end

      inert :desc
    end

    #: (?untyped) -> void
    def initialize(given = {})
      given = given.with_indifferent_access
      @inputs = self.class.__filters.to_h { |each| [each.name, each.cast(given[each.name], self)] }
      @inputs.each { |name, value| send("#{name}=", value) }
      @inputs = Inputs.new(@inputs)
    end

    #: (*untyped) -> boolish
    def valid?(*)
      return @__is_valid if instance_variable_defined?(:@__is_valid)

      is_filtered = run_callbacks(:filter) { run_callbacks(:type_check) } && !@__is_rejected && Coexec.maybe
      is_filtered && errors.empty? ? super : !errors.add
    end

    #: (Class, ?untyped) -> untyped
    def compose(other, inputs = {}) = other.run(inputs).then { |own| own.valid? ? own.result : raise(Interrupt) }

    inert :given?, gives: :maybe

    #: () -> nil
    def __reject = (@__is_rejected = true).then { nil }

    #: () -> void
    def __run
      Coexec.note_gaps(self)
      run_callbacks(:execute) { __execute.then { true } } if valid?
      @__is_valid = errors.empty?
    end

    #: () -> void
    def __execute
      @result = execute
    rescue Interrupt
      errors.add
    end
  end

  class Inputs < Hash
    #: (Hash[Symbol, untyped]) -> void
    def initialize(pairs) = update(pairs)

    inert :given?, gives: :maybe
  end
end

Coexec.called_by :execute, :run, :run!
