# Gems: with_advisory_lock
# The lock keeps no other request out of the spec, and may not be had.
module WithAdvisoryLock
  class FailedToAcquireLock < StandardError; end

  module Locking
    # With no timeout it waits for as long as it takes.
    #: (untyped, ?untyped) { () -> untyped } -> untyped
    def with_advisory_lock(_name, options = nil) = __has_lock?(options) && yield

    #: (untyped, ?untyped) { () -> untyped } -> untyped
    def with_advisory_lock!(_name, options = nil) = __has_lock?(options) ? yield : raise(FailedToAcquireLock)

    #: (untyped) -> bool
    def __has_lock?(options) = (options.is_a?(Hash) ? options[:timeout_seconds] : options).nil? || Coexec.maybe

    inert :advisory_lock_exists?, gives: :maybe
  end

  ActiveRecord::Base.include(Locking).extend(Locking)
end
