# Files of settings, which an application may read while it boots in order to define a method for each.
module Coexec
  # A path from the application's folder.
  class SourcePath
    attr_reader :__parts

    #: (Array[untyped]) -> void
    def initialize(parts)
      @__parts = parts
    end

    #: (*untyped) -> SourcePath
    def join(*parts) = SourcePath.new(__parts + parts)
    alias / join
    alias + join

    #: () -> String
    def to_s = __parts.inject(Coexec.text) { |path, part| "#{path}/#{part}" }
    alias to_path to_s

    #: (untyped) -> bool
    def ==(_other) = Coexec.maybe

    #: (Symbol, *untyped) ?{ (*untyped) -> untyped } -> untyped
    def method_missing(name, *arguments, &) = Coexec.unknown.send(name, *arguments, &)
  end

  # A deployment may give other values, and further keys, so the file only says which keys to go through.
  class Settings
    include StandIn

    #: (Array[String]) -> void
    def initialize(keys)
      @__keys = keys
    end

    #: () ?{ (String, untyped) -> void } -> untyped
    def each(&) = @__keys.to_h { |key| [key, Coexec.unknown] }.each(&)
    alias each_pair each

    #: () ?{ (String) -> void } -> untyped
    def each_key(&) = @__keys.each(&)
  end
end

%i[load_file safe_load_file unsafe_load_file].each do |name|
  YAML.define_singleton_method(name) do |path, **options|
    Coexec.may_raise
    is_known = path.is_a?(Coexec::SourcePath) && !options[:symbolize_names]
    keys = is_known && Coexec.booting? && Coexec.settings_in(path.__parts.join("/"))
    keys ? Coexec::Settings.new(keys) : Coexec.unknown
  end
end
