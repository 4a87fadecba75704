# The application's own Rack middleware. Each is a way in, and sets a request up before its controller.
module Coexec
  class Middleware
    include Quiet

    def initialize
      @all = []
    end

    def use(middleware, *arguments)
      return unless middleware.is_a?(Class) && !Coexec.data?(middleware) && Coexec.overrides?(middleware, :call)

      @all << [middleware, arguments]
      at = Coexec.public_methods_of(middleware)["call"]
      Coexec.entry(:other, "#{middleware.name}#call", at, []) do
        middleware.new(->(_) { Coexec.unknown }, *arguments).call(Coexec.unknown)
      end
    end
    alias unshift use

    %i[insert insert_before insert_after swap].each do |name|
      define_method(name) { |_neighbour, middleware, *arguments| use(middleware, *arguments) }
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
