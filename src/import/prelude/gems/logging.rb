# Gems: logging
# Of the object that a logger is for, it takes only the name. Many applications have a `Logging` of their own.
if Coexec.gem_version("logging")
  module Logging
    extend Coexec::Quiet

    class Logger
      extend Coexec::Quiet
      include Coexec::Quiet
      include Coexec::Sealed

      #: (untyped) -> Logger
      def self.[](_owner) = new
    end

    #: (*untyped) -> untyped
    def self.logger(*given) = given.empty? ? Logger : Logger.new
  end
end
