class Exception
  include Coexec::Sealed

  def self.exception(...) = new(...)

  def initialize(message = nil, *)
    @message = message
  end

  def message = Coexec.text
  inert :backtrace, :backtrace_locations, :set_backtrace
  inert :cause, gives: :outside
  inert :full_message, :detailed_message, gives: :text
end

module Coexec
  # Raised in place of an exception that nothing rescues, where a handler may go by its cause.
  class Caused < Exception
    attr_reader :cause

    #: (Exception) -> void
    def initialize(cause)
      @cause = cause.is_a?(Caused) ? cause.cause : cause
    end
  end
end

class StandardError < Exception; end
class ScriptError < Exception; end
class SystemExit < Exception; end
class SignalException < Exception; end
class Interrupt < SignalException; end
class LoadError < ScriptError; end
class NotImplementedError < ScriptError; end
class ArgumentError < StandardError; end
class UncaughtThrowError < ArgumentError; end
class IndexError < StandardError; end
class KeyError < IndexError; end
class StopIteration < IndexError; end
class IOError < StandardError; end
class LocalJumpError < StandardError; end
class NameError < StandardError; end
class NoMethodError < NameError; end
class NoMatchingPatternError < StandardError; end
class RangeError < StandardError; end
class RuntimeError < StandardError; end
class FrozenError < RuntimeError; end
class TypeError < StandardError; end
class ZeroDivisionError < StandardError; end
class SystemCallError < StandardError; end

# Names in capitals would be taken for data, and nothing would raise for their `rescue`.
module Errno
  %w[EACCES EADDRINUSE EADDRNOTAVAIL EAGAIN ECONNABORTED ECONNREFUSED ECONNRESET EEXIST EHOSTDOWN EHOSTUNREACH EINVAL
     EIO EISDIR ENAMETOOLONG ENETDOWN ENETUNREACH ENOENT ENOMEM ENOSPC ENOTDIR ENOTEMPTY EPERM EPIPE EROFS ESRCH
     ETIMEDOUT].__each { |name| const_set(name, Class.new(SystemCallError)) }
end

module Coexec
  # Whatever outside code raises.
  class OutsideError < StandardError; end
end
