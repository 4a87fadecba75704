# frozen_string_literal: true

module Conformance
  # Spreads an application's classes over an engine, a pack and further load paths, and writes what loads them.
  class Layout
    include Text

    ENGINE = 'engines/core'
    PACK = 'packs/billing'

    # `namespace` is the module that the controller has been put in.
    attr_reader :files, :namespace

    def initialize(dice, domain, files, decorators)
      @dice = dice
      @domain = domain
      @files = files.dup
      @settings = ["config.load_defaults #{domain.defaults}"]
      (%i[engine pack load_path] & domain.extras).each { |extra| send(extra) }
      decorate(decorators) if decorators.any?
      @files['config/application.rb'] = application
      @files['Gemfile.lock'] = lock_file
    end

    private

    def engine? = @domain.has?(:engine)

    # Rails reads `config.paths` once, when a list of load paths is first asked for.
    def application
      settings = @settings.partition { |line| line.start_with?('config.paths') }
      nest('module Generated', nest('class Application < Rails::Application', settings))
    end

    def move(pattern = %r{\Aapp/})
      @files.keys.grep(pattern).each { |path| @files[yield(path)] = @files.delete(path) if @dice.chance(45) }
    end

    def engine
      routes = @dice.one_of(:own, :appended, :mounted, :isolated)
      engine_routes(routes) unless routes == :own
      move(%r{\A(app|config/initializers|lib/tasks)/}) { |path| "#{ENGINE}/#{path}" }
      @engine_settings = [('isolate_namespace Core' if routes == :isolated)]
      @files["#{ENGINE}/core.gemspec"] = nest('Gem::Specification.new do |spec|', 'spec.name = "core"')
      @files["#{ENGINE}/lib/core.rb"] = 'require "core/engine"'
      write_engine
    end

    def write_engine
      engine = nest('class Engine < Rails::Engine', @engine_settings)
      @files["#{ENGINE}/lib/core/engine.rb"] = nest('module Core', engine)
    end

    def engine_routes(kind)
      drawn = @files.delete('config/routes.rb')
      @files["#{ENGINE}/config/routes.rb"] = kind == :appended ? drawn : drawn.sub('Rails.application', 'Core::Engine')
      @files['config/routes.rb'] = nest('Rails.application.routes.draw do',
                                        ('mount Core::Engine, at: "/"' if kind != :appended))
      return unless kind == :isolated

      @namespace = 'Core'
      path = @files.keys.grep(%r{\Aapp/controllers/(?!application)}).first
      @files["#{ENGINE}/app/controllers/core/#{File.basename(path)}"] = nest('module Core', @files.delete(path))
    end

    def pack
      move { |path| "#{PACK}/#{path}" }
      @files["#{PACK}/package.yml"] = 'enforce_dependencies: true'
      @settings << @dice.one_of('config.paths.add "packs", glob: "*/app/{*,*/concerns}", eager_load: true',
                                'config.eager_load_paths += Dir[Rails.root.join("packs/*/app/{*,*/concerns}")]')
    end

    def load_path
      folder = @dice.one_of('lib', 'lib/domain', 'domain', 'extras/code', 'app/models/domain')
      move { |path| "#{folder}/#{File.basename(path)}" }
      path = @dice.one_of("Rails.root.join(#{folder.inspect}).to_s", "\"\#{config.root}/#{folder}\"")
      @settings << @dice.one_of("config.autoload_paths << #{path}", "config.eager_load_paths += [#{path}]",
                                "config.paths.add #{folder.inspect}, eager_load: true")
    end

    def decorate(decorators)
      is_of_engine = engine? && @dice.chance(60)
      folder = @dice.one_of('app/decorators', 'app/overrides', 'lib/patches')
      decorators.each { |name, source| @files["#{"#{ENGINE}/" if is_of_engine}#{folder}/#{name}"] = source }
      root = is_of_engine ? 'Core::Engine.root' : 'Rails.root'
      loading = "Dir.glob(#{root}.join(\"#{folder}/**/*_decorator.rb\")).sort.each { |file| " \
                "#{@dice.one_of('load', 'require', 'require_dependency')} file }"
      @files['config/initializers/zeitwerk.rb'] = "Rails.autoloaders.main.ignore(#{root}.join(#{folder.inspect}))"
      if is_of_engine
        @engine_settings << nest('config.to_prepare do', loading)
        write_engine
      elsif @dice.chance(50)
        @settings << nest('config.to_prepare do', loading)
      else
        @files['config/initializers/decorators.rb'] = nest('Rails.application.config.to_prepare do', loading)
      end
    end

    def lock_file
      versions = %i[actionpack activejob activerecord rails].index_with(ActiveRecord::VERSION::STRING)
      gems = versions.merge(Extras.gems.slice(*@domain.extras)).map { |name, version| "    #{name} (#{version})" }
      lines((['PATH', "  remote: #{ENGINE}", '  specs:', '    core (0.1.0)', ''] if engine?),
            'GEM', '  specs:', gems, '', 'DEPENDENCIES', ('  core!' if engine?), '  rails')
    end
  end
end
