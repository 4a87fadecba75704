# Gems: nifty-utils
# Before validation, a blank column gets a random string or its default. Each kind has one callback, where first used.
module Nifty
  module Filling
    #: (Symbol | String, ?Hash[Symbol, untyped]) -> void
    def random_string(name, options = {})
      __fill_blank(:@__random_strings, name, -> { (options[:unique] && send(name)) || Coexec.text })
    end

    #: (Symbol | String, Proc, ?Hash[Symbol, untyped]) -> void
    def default_value(name, maker, _options = {}) = __fill_blank(:@__default_values, name, maker)

    # A subclass inherits the callback, and none of the columns.
    #: (Symbol, Symbol | String, Proc) -> void
    def __fill_blank(kind, name, maker)
      unless Coexec.setting(self, kind)
        before_validation do
          makers = self.class.instance_variable_get(kind) || {}
          makers.each { |column, code| send("#{column}=", instance_exec(&code)) if send(column).blank? }
        end
      end
      instance_variable_set(kind, (instance_variable_get(kind) || {}).merge(name => maker))
    end
  end
end

# Other gems have macros of these names, so an application that lists no gems is not taken to have this one.
ActiveRecord::Base.extend(Nifty::Filling) if Coexec.gem_version("nifty-utils")
