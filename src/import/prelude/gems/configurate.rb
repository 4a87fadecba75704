# Gems: configurate
# A setting may have any plain value. A provider that may write is a gap.
module Configurate
  class MissingSetting < RuntimeError; end
  class SettingNotFoundError < RuntimeError; end

  class Settings
    include Coexec::StandIn

    # Each gets a class of its own, to hold the methods that it is given.
    #: () ?{ () -> void } -> Settings
    def self.create(&block) = Class.new(self).new.tap { |settings| settings.instance_eval(&block) if block }

    #: (*Module) -> Settings
    def extend(*modules) = tap { self.class.include(*modules) }

    #: (Class, *untyped, **untyped) -> void
    def add_provider(provider, *, **) = Coexec.gap_if_writing("a provider of settings that may write", provider)
  end
end
