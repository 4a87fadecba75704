# Gems: konfig-config
# A setting may have any plain value, or be what one of the schema's transformers gives.
module Konfig
  class Error < StandardError; end
  class ValueNotPresentError < Error; end

  class Schema
    attr_reader :__transformers

    #: () ?{ () -> void } -> Schema
    def self.draw(&) = new.tap { |schema| schema.group(&) }

    #: () -> void
    def initialize
      @__transformers = []
    end

    %i[group string integer float boolean].each do |name|
      define_method(name) do |*, transformer: nil, **, &block|
        transform(transformer)
        instance_eval(&block) if block
      end
    end

    #: (?untyped) ?{ (untyped) -> untyped } -> void
    def transform(code = nil, &block) = @__transformers.concat([block || code].compact)

    inert :type, :default, :description, :desc, :array
  end

  module Sources
    class Abstract
      #: (*untyped, **untyped) -> void
      def initialize(*, **) = nil

      inert :get
    end

    %i[Environment YAML Directory].each { |name| const_set(name, Class.new(Abstract)) }
  end

  class Config
    #: (Schema, ?sources: Array[Sources::Abstract]) -> untyped
    def self.build(schema, sources: [])
      sources.each { |source| Coexec.any_times { __ask(source) } }
      values = []
      schema.__transformers.each { |code| Coexec.any_times { values << code.call(Coexec.unknown) } }
      Coexec.can_write?(values) ? Coexec.anything : Coexec.unknown
    end

    #: (Sources::Abstract) -> void
    def self.__ask(source)
      source.get(Coexec.unknown, attribute: Coexec.unknown)
    rescue ValueNotPresentError
      nil
    end
  end
end
