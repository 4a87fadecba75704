# Gems: connection_pool
# Each use makes a connection of its own, so nothing that one holds lasts to the next.
class ConnectionPool
  class Error < RuntimeError; end
  class TimeoutError < Timeout::Error; end

  #: (*untyped, **untyped) { () -> untyped } -> Wrapper
  def self.wrap(...) = Wrapper.new(...)

  #: (*untyped, **untyped) { () -> untyped } -> void
  def initialize(*, **, &connect)
    @__connect = connect
  end

  #: (*untyped, **untyped) -> untyped
  def checkout(*, **)
    Coexec.may_raise
    @__connect.call
  end

  #: (*untyped, **untyped) { (untyped) -> untyped } -> untyped
  def with(*, **) = yield(checkout)
  alias then with

  %i[shutdown reload reap].each do |name|
    define_method(name) { |*, &block| Coexec.any_times { block.call(checkout) } }
  end

  inert :checkin
  inert :size, :available, :idle, gives: :number

  class Wrapper
    #: (*untyped, ?pool: ConnectionPool?, **untyped) ?{ () -> untyped } -> void
    def initialize(*, pool: nil, **, &connect)
      @__pool = pool || ConnectionPool.new(&connect)
    end

    #: (*untyped, **untyped) { (untyped) -> untyped } -> untyped
    def with(...) = @__pool.with(...)

    #: (Symbol, *untyped, **untyped) ?{ (*untyped) -> untyped } -> untyped
    def method_missing(...) = @__pool.checkout.send(...)
  end
end
