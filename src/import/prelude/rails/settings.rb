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

  # A file of settings, opened or read, that is yet to be parsed.
  class SettingsFile
    include StandIn

    attr_reader :__keys

    #: (Array[String]) -> void
    def initialize(keys)
      @__keys = keys
    end
  end

  # The keys of the application's YAML file at a path, while it boots.
  #: (untyped) -> Array[String]?
  def self.keys_at(path)
    return unless booting?

    is_whole = !data?(path) && path.instance_of?(SourcePath)
    last = ending(path) unless is_whole
    within = is_whole ? path.__parts.join("/") : (last.delete_prefix("/") if last&.start_with?("/config/"))
    settings_in(within) if known?(within) && within&.end_with?(".yml", ".yaml")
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
    keys = Coexec.keys_at(path) unless options[:symbolize_names]
    keys ? Coexec::Settings.new(keys) : Coexec.unknown
  end
end

%i[load safe_load].each do |name|
  YAML.define_singleton_method(name) do |source, *, **options|
    Coexec.may_raise
    is_known = !Coexec.data?(source) && source.instance_of?(Coexec::SettingsFile) && !options[:symbolize_names]
    is_known ? Coexec::Settings.new(source.__keys) : Coexec.unknown
  end
end

File.singleton_class.prepend(Module.new do
  %i[read open].each do |name|
    define_method(name) do |path, *arguments, **options, &block|
      keys = Coexec.keys_at(path) unless block
      keys ? Coexec::SettingsFile.new(keys) : super(path, *arguments, **options, &block)
    end
  end
end)
