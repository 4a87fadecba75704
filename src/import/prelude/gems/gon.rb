# Gems: gon
# It keeps values to be serialised for the page. One that the request has not been seen to set may be any plain value.
class Gon
  class Variables
    include Coexec::Sealed

    #: () -> void
    def initialize
      @known = {}
      @others = Coexec::Silent.new
    end

    #: (untyped) -> untyped
    def get_variable(name) = Coexec.known?(name) ? @known.fetch(name.to_s) { @others.__answer } : __forget.__answer

    #: (untyped, untyped) -> void
    def set_variable(name, value) = Coexec.known?(name) ? @known[name.to_s] = value : __forget(value)

    #: (?untyped, ?boolish) -> void
    def push(pairs = {}, merges = false)
      return __forget(pairs) if merges || Coexec.data?(pairs) || !pairs.is_a?(Hash)

      pairs.each { |name, value| set_variable(name, value) }
    end

    %i[merge_variable all_variables clear rabl jbuilder].each do |name|
      define_method(name) { |*given| __forget(*given).__answer }
    end

    #: () -> Coexec::Silent
    def watch = __forget

    #: () -> Coexec::Silent
    def global = @others

    #: (Symbol, *untyped) -> untyped
    def method_missing(name, *given) = name.end_with?("=") ? set_variable(name.to_s.chop, given[0]) : get_variable(name)

    # Stops telling the values apart.
    #: (*untyped) -> Coexec::Silent
    def __forget(*given)
      @others.__given(:store, @known.values, *given)
      @known = {}
      @others
    end
  end

  $__gon = nil

  #: () -> untyped
  def self.__variables = Coexec.booting? ? Coexec::Silent.new : ($__gon ||= Variables.new)

  #: (Symbol, *untyped) -> untyped
  def self.method_missing(name, *given) = __variables.send(name, *given)
end

class ActionController::Metal
  #: () -> Gon::Variables
  def gon = Gon.__variables
end
