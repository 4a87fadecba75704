# Holds the importer's routing language against ActionPack's.
#
#   ruby routes_agree.rb FILE...          routes files
#   ruby routes_agree.rb COUNT            so many random ones
#   ruby routes_agree.rb --alone FILE     a file that needs other gems, so that all its routes count as extra
#
# Prints a line of JSON for each: how many routes ActionPack has, and those that only one side has.
require "action_controller"
require "active_support/all"
require "json"
require "pathname"
require_relative "../../src/import/prelude/rails/routes"
require_relative "routes/random"

ActiveSupport::Deprecation.silenced = true if ActiveSupport::Deprecation.respond_to?(:silenced=)

# The primitives that the importer gives to its prelude.
module Coexec
  class << self
    attr_accessor :heard, :folder

    #: (*String) -> void
    def route(*parts)
      raise "not all strings: #{parts}" unless parts.all?(String)

      heard << parts
    end

    #: (String, Mapper) -> void
    def draw_file(name, mapper)
      mapper.instance_eval(folder.join("#{name}.rb").read)
    end
  end
end

# The two put the brackets of an optional segment on different sides of its slash.
#: (String, untyped, String, String) -> String
def line(verb, path, controller, action)
  path = "/#{path}".gsub("(.:format)", "").delete("()").delete_suffix(".:format").squeeze("/").chomp("/")
  "#{verb} #{path} #{controller}##{action}"
end

#: (String, Pathname) -> Array[String]
def ours(source, folder)
  Coexec.heard = []
  Coexec.folder = folder
  Coexec::Mapper.draw(nil) { instance_eval(source) }
  Coexec.heard.map { |parts| line(*parts) }.uniq
end

#: (String, Pathname) -> Array[String]
def real(source, folder)
  set = ActionDispatch::Routing::RouteSet.new
  set.draw_paths << folder
  set.draw { instance_eval(source) }
  set.routes.select { |route| route.app.dispatcher? }.flat_map do |route|
    target = [:controller, :action].map { |key| route.parts.include?(key) ? "*" : route.defaults[key] }
    (route.verb.presence || "ANY").split("|").map { |verb| line(verb, route.path.spec, *target) }
  end.uniq
end

#: (String, String, Pathname) -> void
def compare(name, source, folder)
  expected = ARGV.include?("--alone") ? [] : real(source, folder)
  found = ours(source, folder)
  puts JSON.generate({ name: name, routes: expected.length, missed: expected - found, extra: found - expected })
end

if $PROGRAM_NAME == __FILE__
  (ARGV - ["--alone"]).each do |argument|
    if argument.end_with?(".rb")
      compare(argument, File.read(argument), Pathname(argument).dirname)
    else
      Integer(argument).times do |seed|
        source = RandomRoutes.new(seed).source
        compare(source, source, Pathname(__dir__))
      end
    end
  end
end
