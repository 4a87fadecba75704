# A request, with its session and its cookies.
module Coexec
  # The session or the cookies. What a request has put in it is there to read.
  class Jar
    include Quiet
    include Sealed

    #: (String) -> void
    def initialize(name)
      @__name = name
    end

    #: (untyped) -> untyped
    def [](key)
      return __answer if @__has_unknown_key && Coexec.maybe
      return instance_variable_get("@#{key}") if Coexec.known?(key) && instance_variable_defined?("@#{key}")

      Coexec.param(Coexec.request, "#{@__name}.#{key}") unless @__is_cleared
    end

    #: (untyped, untyped) -> void
    def []=(key, value)
      value = value[:value] if @__name != "session" && value.is_a?(Hash) && value.key?(:value)
      __given(:store, value)
      Coexec.known?(key) ? instance_variable_set("@#{key}", value) : @__has_unknown_key = true
    end
    alias store []=

    #: (untyped, ?untyped) ?{ (untyped) -> untyped } -> untyped
    def fetch(key, other = nil) = self[key] || (block_given? ? yield(key) : other)

    #: (untyped, **untyped) -> untyped
    def delete(key, **)
      @__signed&.delete(key)
      @__encrypted&.delete(key)
      self[key].tap { self[key] = nil }
    end

    #: (untyped) -> bool
    def key?(key) = !self[key].nil?

    #: (Hash[untyped, untyped]) -> Jar
    def update(pairs) = tap { pairs.each { |key, value| self[key] = value } }
    alias merge! update

    #: (**untyped) -> bool
    def clear(**)
      instance_variables.each { |name| instance_variable_set(name, nil) }
      @__signed&.clear
      @__encrypted&.clear
      @__is_cleared = true
    end
    alias destroy clear

    #: () -> Jar
    def permanent = self

    # A cookie may be there and yet fail to verify, so each of these reads a value of its own.
    #: () -> Jar
    def signed = @__signed ||= Jar.new("signed")

    #: () -> Jar
    def encrypted = @__encrypted ||= Jar.new("encrypted")
  end

  class Flash
    include Quiet
    include Sealed

    #: () -> Flash
    def now = self
  end

  # Rack's `env`, in which Warden keeps whoever is signed in.
  class RackEnv
    include StandIn

    #: (Silent) -> void
    def initialize(kept)
      @__kept = kept
    end

    #: (untyped) -> untyped
    def [](key) = Coexec.known?(key) && key == "warden" ? Coexec.anything : __value

    #: (untyped, *untyped) ?{ (untyped) -> untyped } -> untyped
    def fetch(key, *rest, &block) = Coexec.known?(key) && key == "warden" ? self[key] : super

    #: () -> untyped
    def __value = Coexec.can_write?(@__kept.__answer) ? Coexec.anything : Coexec.outside
  end

  class Request
    include Quiet
    include Sealed

    attr_reader :flash

    # What these keep doesn't come back from its other methods.
    %i[set_header get_header fetch_header].each do |name|
      define_method(name) { |*given, &block| __kept.method_missing(name, *given, &block) }
    end

    #: (*untyped) -> void
    def initialize(*) = @flash = Flash.new

    def params = Coexec.request
    alias parameters params
    def env = RackEnv.new(__kept)

    #: () -> Silent
    def __kept = @__kept ||= Silent.new

    # Each holds only a part of `params`.
    %i[request_parameters query_parameters].each do |name|
      define_method(name) { Coexec.part_of_request(name) }
    end

    #: () -> Jar
    def session = @session ||= Jar.new("session")

    #: () -> Jar
    def cookie_jar = @cookie_jar ||= Jar.new("cookies")

    #: () -> bool
    def reset_session = session.clear
  end

  # Data that is sent beside `params`.
  #: (Symbol) -> untyped
  def self.part_of_request(name)
    $__has_plain_params = true
    param(request, name) || ActionController::Parameters.new
  end
end

module ActionDispatch
  class Request < Coexec::Request; end
end
