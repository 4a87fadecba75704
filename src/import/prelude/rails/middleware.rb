# The application's own Rack middleware. Each is a way in, and sets a request up before its controller.
module Coexec
  class Middleware
    include Quiet

    PASSING = %i[call send public_send].freeze

    def initialize
      @all = []
    end

    def use(middleware, *arguments)
      return unless middleware.is_a?(Class) && !Coexec.data?(middleware) && Coexec.overrides?(middleware, :call)

      @all << [__passing(middleware), arguments]
      at = Coexec.public_methods_of(middleware)["call"]
      Coexec.entry(:other, "#{middleware.name}#call", at, []) do
        middleware.new(->(_) { Coexec.unknown }, *arguments).call(Coexec.unknown)
      end
    end
    alias unshift use

    %i[insert insert_before insert_after swap].each do |name|
      define_method(name) { |_neighbour, middleware, *arguments| use(middleware, *arguments) }
    end

    # The middleware, without the methods by which it answers once it can no longer pass the request on.
    #: (Class) -> Class
    def __passing(middleware)
      statements = Coexec.calls_by_statement(middleware, :call)
      later = statements.reverse.take_while { |names| !__reached(middleware, names).intersect?(PASSING) }
      earlier = __reached(middleware, statements.take(statements.size - later.size).flatten)
      answering = earlier.empty? ? [] : (later.flatten - earlier).select { |name| Coexec.overrides?(middleware, name) }
      return middleware if answering.empty?

      Class.new(middleware) { answering.each { |name| define_method(name) { |*| throw :__suspended, false } } }
    end

    # Some names, and those that its own methods of these names call in turn.
    #: (Class, Array[Symbol]) -> Array[Symbol]
    def __reached(middleware, names)
      more = names | names.flat_map { |name| name == :call ? [] : Coexec.calls_by_statement(middleware, name).flatten }
      more.size == names.uniq.size ? more : __reached(middleware, more)
    end

    # Whether the request gets through.
    def enter
      $__replaying = true
      @all.all? do |middleware, arguments|
        catch(:__suspended) { middleware.new(->(_) { Coexec.suspend }, *arguments).call(Coexec.unknown).then { false } }
      end
    ensure
      $__replaying = false
    end
  end

  MIDDLEWARE = Middleware.new
end
