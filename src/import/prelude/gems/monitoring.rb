# Gems: sentry-ruby rollbar honeybadger bugsnag airbrake appsignal skylight semantic_logger
# They report what they are given, and write nothing.
%w[Sentry Rollbar Honeybadger Bugsnag Airbrake Appsignal Skylight].each do |name|
  library = Object.const_set(name, Module.new).extend(Coexec::Quiet)
  # These run a block once, to time it or to label what it reports.
  %i[with_scope with_child_span scoped silenced instrument].each do |own|
    library.define_singleton_method(own) { |*, &block| block&.call(Coexec::Silent.new) }
  end
end

module SemanticLogger
  module Loggable
    #: (Module) -> void
    def self.included(base) = base.extend(self)

    #: () -> untyped
    def logger = Rails.logger
  end
end
