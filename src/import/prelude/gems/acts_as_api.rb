# Gems: acts_as_api
# A template's methods and lambdas are followed, but not the shape of what it gives. Its responder is a view.
module ActsAsApi
  class Template
    attr_reader :fields

    #: (Symbol, *Template?) -> void
    def initialize(name, *parents)
      @name = name
      @fields = parents.compact.inject({}) { |all, parent| all.merge(parent.fields) }
    end

    #: (untyped, ?Hash[Symbol, untyped]) -> void
    def add(source, options = {})
      [source, options[:if], options[:unless]].each { |each| note_calls(each) }
      @fields[(options[:as] || source).to_sym] = [source, options]
    end

    #: (Symbol) -> void
    def remove(key) = @fields.delete(key)

    #: (ActiveRecord::Base, untyped) -> untyped
    def fill(record, given)
      values = @fields.values.map do |source, options|
        is_shown = options[:unless] ? !read(record, options[:unless], given) : read(record, options[:if], given)
        ActsAsApi.convert(read(record, source, given), options[:template] || @name, given) if is_shown
      end
      Coexec.can_write?(values) ? Coexec.anything : Coexec.unknown
    end

    private

    #: (untyped) -> void
    def note_calls(source)
      case source
      when Proc then Coexec.calls_in(source).each { |name| note_calls(name) }
      when Hash then source.each_value { |inner| note_calls(inner) }
      when Symbol, String
        source.to_s.split(".").each { |name| Coexec.called_by(name.to_sym, :as_api_response, :render_for_api) }
      end
    end

    #: (ActiveRecord::Base, untyped, untyped) -> untyped
    def read(record, source, given)
      case source
      when nil then true
      when Proc then source.arity == 2 ? source.call(record, given) : source.call(record)
      when Hash then source.values.map { |inner| ActsAsApi.convert(read(record, inner, {}), @name, {}) }
      else source.to_s.split(".").inject(record) { |object, name| object.send(name) }
      end
    end
  end

  #: (untyped, Symbol, untyped) -> untyped
  def self.convert(value, name, given)
    Coexec.cases(value) do |own|
      answers = Coexec.data?(own) ? Coexec.can_write?(own) : own.respond_to?(:as_api_response)
      answers ? own.as_api_response(name, given) : own
    end
  end

  module Base
    #: () ?{ (untyped) -> void } -> void
    def acts_as_api
      Array.include(List)
      include Record
      extend Templates
      yield Coexec::Silent.new if block_given?
    end

    #: () -> boolish
    def acts_as_api? = self < Record
  end

  module Templates
    #: (Symbol, ?extend: Symbol?, **untyped) ?{ (Template) -> void } -> void
    def api_accessible(name, extend: nil, **)
      template = Template.new(name, api_accessible_attributes(name), extend && api_accessible_attributes(extend))
      yield template if block_given?
      instance_variable_set("@__api_#{name}", template)
    end

    #: (Symbol) -> Template?
    def api_accessible_attributes(name) = Coexec.setting(self, "@__api_#{name}")
  end

  module Record
    #: (Symbol, ?untyped) -> untyped
    def as_api_response(name, options = {})
      Coexec.cases(name) do |own|
        next Coexec.gap("a template whose name is computed") unless Coexec.known?(own)

        Coexec.cases(Coexec.setting(self, "@__api_#{own}")) do |template|
          raise TemplateNotFoundError unless template

          before_api_response(own)
          around_api_response(own) { template.fill(self, options) }.tap { after_api_response(own) }
        end
      end
    end

    inert :before_api_response, :after_api_response, gives: nil

    #: (Symbol) { () -> untyped } -> untyped
    def around_api_response(_name) = yield
  end

  module Collection
    #: (Symbol, ?untyped) -> untyped
    def as_api_response(name, options = {}) = to_a.as_api_response(name, options)
  end

  # The name of a method that arrays have would be taken not to write, on a value whose class is not known.
  module List
    #: (Symbol, *untyped) -> bool
    def respond_to_missing?(name, *) = name == :as_api_response

    #: (Symbol, *untyped) ?{ (*untyped) -> untyped } -> untyped
    def method_missing(name, *given)
      name == :as_api_response ? map { |item| ActsAsApi.convert(item, given[0], given[1] || {}) } : super
    end
  end

  class ActsAsApiError < RuntimeError; end
  class TemplateNotFoundError < ActsAsApiError; end

  %i[before_api_response around_api_response after_api_response].each do |name|
    Coexec.called_by name, :as_api_response, :render_for_api
  end
end

ActiveRecord::Base.extend(ActsAsApi::Base)
ActiveRecord::Relation.include(ActsAsApi::Collection)

class ActionController::Metal
  #: (untyped, Hash[Symbol, untyped]) -> void
  def render_for_api(name, options)
    name = name.values_at(:prefix, :template, :postfix).compact.join("_") if name.is_a?(Hash)
    options.except(:meta, :root, :status, :location).each_value { |shown| ActsAsApi.convert(shown, name, {}) }
    render json: Coexec.unknown
  end
end
