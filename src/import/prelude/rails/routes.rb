# Rails' routing language. The importer runs an application's routes on it, and hears of each through
# `Coexec.route`. Where versions of Rails differ it gives the routes of all, since a missed one hides an action.
module Coexec
  # The arguments of a call, apart from the options that end them.
  class RouteArguments
    attr_reader :names, :options

    #: (Array[untyped]) -> void
    def initialize(arguments)
      has_options = arguments.last.is_a?(Hash)
      @options = has_options ? arguments.last : {} #: Hash[untyped, untyped]
      @names = (has_options ? arguments.take(arguments.length - 1) : arguments).flatten #: Array[untyped]
    end
  end

  # One name given to `resources` or `resource`.
  class RouteResource
    # Each action with its verbs, and the part of the resource that it is on.
    ACTIONS = [
      [:index, [:get], :collection],
      [:create, [:post], :collection],
      [:new, [:get], :new],
      [:edit, [:get], :member],
      [:show, [:get], :member],
      [:update, [:patch, :put], :member],
      [:destroy, [:delete], :member]
    ].freeze

    attr_reader :path, :controller

    #: (String | Symbol, bool, Hash[untyped, untyped]) -> void
    def initialize(name, is_singular, options)
      @is_singular = is_singular #: bool
      @path = (options[:path] || name).to_s #: String
      @controller = (options[:controller] || (is_singular ? name.to_s.pluralize : name)).to_s #: String
      @label = (options[:as] || name).to_s #: String
      @key = (options[:param] || :id).to_s #: String
    end

    #: () -> bool
    def singular?
      @is_singular
    end

    #: () -> String
    def member_path
      singular? ? path : "#{path}/:#{@key}"
    end

    #: () -> String
    def nested_path
      singular? ? path : "#{path}/:#{@label.singularize}_#{@key}"
    end

    # `limits` may have `only` and `except`.
    #: (Hash[untyped, untyped]) -> Array[[Symbol, Array[Symbol], Symbol]]
    def actions(limits)
      only = [limits[:only]].flatten.map(&:to_s)
      except = [limits[:except]].flatten.map(&:to_s)
      ACTIONS.select do |entry|
        name = entry.first.to_s
        (limits[:only].nil? || only.include?(name)) && !except.include?(name) && !(singular? && name == "index")
      end
    end
  end

  # What the blocks round a route say about it. It never changes: each method gives a new one.
  class RouteScope
    # An inner scope's value for one of these replaces the outer's.
    REPLACED = [:controller, :action, :to, :via, :shallow].freeze

    #: (Hash[Symbol, untyped]) -> void
    def initialize(settings)
      @settings = settings #: Hash[Symbol, untyped]
    end

    #: (Symbol) -> untyped
    def [](key)
      @settings[key]
    end

    #: (Hash[Symbol, untyped]) -> RouteScope
    def with(changes)
      RouteScope.new(@settings.merge(changes))
    end

    #: (*untyped) -> String
    def join(*parts)
      parts.map(&:to_s).join("/").split("/").reject(&:empty?).join("/")
    end

    #: (String | Symbol) -> RouteScope
    def under(path)
      with(path: join(self[:path], path))
    end

    # As the options of `scope` leave it.
    #: (Hash[untyped, untyped]) -> RouteScope
    def given(options)
      changes = {
        module: join(self[:module], options[:module]),
        path: join(self[:path], options[:path]),
        shallow_path: join(self[:shallow_path], options[:shallow_path] || (nested? ? nil : options[:path])),
        path_names: self[:path_names].merge(options[:path_names] || {})
      }
      REPLACED.each { |key| changes[key] = options[key] if options.key?(key) }
      changes[:limits] = options if options[:only] || options[:except]
      with(changes)
    end

    #: () -> bool
    def nested?
      self[:level] == :nested
    end

    # Whether it is directly in the block of `resources` or `resource`.
    #: () -> bool
    def resource?
      self[:level] == :resources || self[:level] == :resource
    end

    #: () -> boolish
    def shallow?
      self[:shallow] && !self[:resource].singular?
    end

    #: (RouteResource) -> RouteScope
    def inside(resource)
      with(
        level: resource.singular? ? :resource : :resources,
        resource: resource,
        controller: resource.controller,
        has_shallow_resource: self[:has_shallow_resource] || self[:shallow]
      )
    end

    # `level` is `:collection`, `:member`, `:new` or `:nested`.
    #: (Symbol) -> RouteScope
    def on(level)
      resource = self[:resource]
      return self if resource.nil?

      here = with(level: level)
      short = here.with(path: self[:shallow_path])
      case level
      when :member then (shallow? ? short : here).under(resource.member_path)
      when :nested then (shallow? && self[:has_shallow_resource] ? short : here).under(resource.nested_path)
      when :new then here.under(resource.path).under(path_name(:new))
      else here.under(resource.path)
      end
    end

    # Where a resource or a namespace goes.
    #: () -> RouteScope
    def for_child
      resource? ? on(:nested) : self
    end

    # Where a route goes, whose option `on` is `level`.
    #: (Symbol?) -> RouteScope
    def for_route(level)
      return on(level) if level

      self[:level] == :resource ? on(:member) : for_child
    end

    #: (String | Symbol) -> (String | Symbol)
    def path_name(action)
      self[:path_names][action.to_sym] || action
    end

    # A leading slash leaves the modules behind.
    #: ((String | Symbol)?) -> String
    def controller_path(name)
      name.to_s.start_with?("/") ? join(name) : join(self[:module], name)
    end
  end

  # One path or action given to `match`.
  class RouteMatch
    # In a resource, these have no segment of their own.
    UNNAMED = ["index", "create", "new", "show", "update", "destroy"].freeze

    #: (RouteScope, String | Symbol, Hash[untyped, untyped]) -> void
    def initialize(scope, name, options)
      @scope = scope.for_route(options[:on]) #: RouteScope
      @name = name #: String | Symbol
      @options = options #: Hash[untyped, untyped]
    end

    #: () -> void
    def report
      to = target
      # Anything else is a Rack application, such as a redirect.
      return unless to.nil? || to.is_a?(String) || to.is_a?(Symbol)

      parts = to.to_s.include?("#") ? to.split("#") : []
      controller = dynamic?("controller") ? "*" : controller_named(parts[0])
      return if controller.empty?

      actions = dynamic?("action") ? ["*"] : actions_named(parts[1], parts.empty? ? to : nil)
      verbs.each { |verb| actions.each { |action| Coexec.route(verb, path, controller, action) } }
    end

    private

    #: () -> untyped
    def target
      to = @options[:to] || @scope[:to]
      return to if to
      return "#{@scope[:controller]}##{@scope[:action]}" if @scope[:controller] && @scope[:action]

      @options[:action] ? nil : shorthand
    end

    #: () -> Array[String]
    def words
      @name.to_s.gsub("(.:format)", "").gsub("-", "_").split("/").reject(&:empty?)
    end

    #: () -> bool
    def plain?
      [":", "*", "(", "."].none? { |mark| words.join.include?(mark) }
    end

    # `get "photos/search"` names its controller and its action.
    #: () -> String?
    def shorthand
      return nil unless @name.is_a?(String) && words.length > 1 && plain?

      "#{words.take(words.length - 1).join("/")}##{words.last}"
    end

    # With no name at all, the module itself is the controller.
    #: (String?) -> String
    def controller_named(name)
      name = @options[:controller] || @scope[:controller] if name.blank?
      @scope.controller_path(name)
    end

    # Only some versions take a `to` with no `#` for the action.
    #: (String?, (String | Symbol)?) -> Array[String]
    def actions_named(name, bare_target)
      usual = name || @options[:action] || @scope[:action] || (plain? ? words.last : nil)
      [bare_target, usual].compact.map(&:to_s).uniq
    end

    #: () -> Array[String]
    def verbs
      names = [@options[:via] || @scope[:via] || :all].flatten.map { |verb| verb.to_s.upcase }
      names.include?("ALL") ? ["ANY"] : names
    end

    #: () -> (String | Symbol)?
    def last_segment
      return @name if @name.is_a?(String)
      return @options[:path] if @options[:path]

      is_on_resource = [:collection, :member, :new].include?(@scope[:level])
      is_on_resource && UNNAMED.include?(@name.to_s) ? nil : @scope.path_name(@name)
    end

    #: () -> String
    def path
      @path ||= "/#{@scope.join(@scope[:path], last_segment)}".gsub("/(/", "(/").gsub("(.:format)", "")
    end

    #: (String) -> bool
    def dynamic?(key)
      text = "#{path}/".gsub("*", ":")
      ["/", "(", ")", ".", "-"].any? { |mark| text.include?(":#{key}#{mark}") }
    end
  end

  # What `with_options` gives its block: a mapper that adds options to each call.
  class RouteOptions
    #: (Mapper, Hash[untyped, untyped]) -> void
    def initialize(mapper, options)
      @coexec_mapper = mapper #: Mapper
      @coexec_options = options #: Hash[untyped, untyped]
    end

    #: (Symbol, *untyped) ?{ () -> void } -> void
    def method_missing(name, *arguments, &block)
      call = RouteArguments.new(arguments)
      @coexec_mapper.send(name, *call.names, @coexec_options.merge(call.options), &block)
    end
  end

  # The `self` of a routes file. That can define methods and variables too, so the private names have a prefix.
  class Mapper
    DEVISE_CONTROLLERS = [
      :sessions, :registrations, :passwords, :confirmations, :unlocks, :omniauth_callbacks, :invitations
    ].freeze

    # `prefix` is the module of an isolated engine.
    #: (String?) { () -> void } -> void
    def self.draw(prefix, &block)
      new(prefix).instance_eval(&block)
    end

    #: (String?) -> void
    def initialize(prefix)
      @coexec_scope = RouteScope.new({ module: prefix, path_names: {}, limits: {} }) #: RouteScope
      @coexec_concerns = {} #: Hash[Symbol, Hash[Symbol, untyped]]
    end

    #: (String | Symbol, *untyped) -> void
    def draw(name, *)
      Coexec.draw_file(name.to_s, self)
    end

    #: (*untyped) -> void
    def match(*arguments)
      coexec_match(arguments, {})
    end

    #: (*untyped) -> void
    def get(*arguments)
      coexec_match(arguments, { via: :get })
    end

    #: (*untyped) -> void
    def post(*arguments)
      coexec_match(arguments, { via: :post })
    end

    #: (*untyped) -> void
    def put(*arguments)
      coexec_match(arguments, { via: :put })
    end

    #: (*untyped) -> void
    def patch(*arguments)
      coexec_match(arguments, { via: :patch })
    end

    #: (*untyped) -> void
    def delete(*arguments)
      coexec_match(arguments, { via: :delete })
    end

    #: (*untyped) -> void
    def options(*arguments)
      coexec_match(arguments, { via: :options })
    end

    #: (*untyped) -> void
    def connect(*arguments)
      coexec_match(arguments, { via: [:get, :connect] })
    end

    #: (*untyped) -> void
    def root(*arguments)
      call = RouteArguments.new(arguments)
      scope = @coexec_scope[:level] == :resources ? @coexec_scope.on(:collection) : @coexec_scope
      RouteMatch.new(scope, "/", { via: :get, to: call.names.first }.merge(call.options)).report
    end

    #: (*untyped) ?{ () -> void } -> void
    def resources(*arguments, &block)
      call = RouteArguments.new(arguments)
      call.names.each { |name| coexec_resource(RouteResource.new(name, false, call.options), call.options, &block) }
    end

    #: (*untyped) ?{ () -> void } -> void
    def resource(*arguments, &block)
      call = RouteArguments.new(arguments)
      call.names.each { |name| coexec_resource(RouteResource.new(name, true, call.options), call.options, &block) }
    end

    #: (*untyped) ?{ () -> void } -> void
    def member(*, &block)
      coexec_within(@coexec_scope.on(:member), &block)
    end

    #: (*untyped) ?{ () -> void } -> void
    def collection(*, &block)
      coexec_within(@coexec_scope.on(:collection), &block)
    end

    #: (*untyped) ?{ () -> void } -> void
    def new(*, &block)
      coexec_within(@coexec_scope.on(:new), &block)
    end

    #: (*untyped) ?{ () -> void } -> void
    def nested(*, &block)
      coexec_within(@coexec_scope.on(:nested), &block)
    end

    #: (*untyped) ?{ () -> void } -> void
    def shallow(*, &block)
      coexec_within(@coexec_scope.with(shallow: true), &block)
    end

    #: (String | Symbol, *untyped) ?{ () -> void } -> void
    def controller(name, *, &block)
      coexec_within(@coexec_scope.with(controller: name), &block)
    end

    #: (*untyped) ?{ () -> void } -> void
    def scope(*arguments, &block)
      call = RouteArguments.new(arguments)
      path = call.names.empty? ? {} : { path: call.names.join("/") }
      coexec_within(@coexec_scope.given(call.options.merge(path)), &block)
    end

    #: (Hash[untyped, untyped]) ?{ () -> void } -> void
    def with_default_scope(options, &block)
      scope(options, &block)
    end

    #: (String | Symbol, ?Hash[untyped, untyped]) ?{ () -> void } -> void
    def namespace(name, options = {}, &block)
      path = options.key?(:path) ? options[:path] : name
      usual = { module: name, path: path, shallow_path: path }
      coexec_within(@coexec_scope.for_child.given(usual.merge(options)), &block)
    end

    #: (Hash[Symbol, String]) -> void
    def resources_path_names(names)
      @coexec_scope = @coexec_scope.given({ path_names: names })
    end

    #: (Symbol, ?untyped, *untyped) ?{ (Hash[untyped, untyped]) -> void } -> void
    def concern(name, callable = nil, *, &block)
      @coexec_concerns[name] = block ? { block: block } : { callable: callable }
    end

    #: (*untyped) -> void
    def concerns(*arguments)
      call = RouteArguments.new(arguments)
      call.names.map { |name| @coexec_concerns[name] }.compact.each do |concern|
        if concern[:block]
          instance_exec(call.options, &concern[:block])
        else
          concern[:callable].call(self, call.options)
        end
      end
    end

    #: (Hash[untyped, untyped]) { (?RouteOptions) -> void } -> void
    def with_options(options, &block)
      merging = RouteOptions.new(self, options)
      block.arity == 0 ? merging.instance_eval(&block) : block.call(merging)
    end

    # These lead to no controller, and their blocks hold no routes.
    #: (*untyped) -> void
    def mount(*); end

    #: (*untyped) -> void
    def direct(*); end

    #: (*untyped) -> void
    def resolve(*); end

    # Any value but a name will do for `to`.
    #: (*untyped) -> Mapper
    def redirect(*)
      self
    end

    # Devise takes a name under `controllers` as it is, and looks for the others in one module.
    #: (*untyped) ?{ () -> void } -> void
    def devise_for(*arguments, &block)
      call = RouteArguments.new(arguments)
      home = call.options[:module] || (@coexec_scope[:module].present? ? @coexec_scope[:module] : "devise")
      usual = {}
      DEVISE_CONTROLLERS.each { |role| usual[role] = "#{home}/#{role}" }
      call.names.each do |name|
        scope = @coexec_scope.under(call.options[:path] || name)
        usual.merge(call.options[:controllers] || {}).each_value { |each| coexec_whole(scope.with(module: nil), each) }
      end
      coexec_within(@coexec_scope, &block)
    end

    # How Doorkeeper, among others, is told of an application's own controllers.
    #: (Hash[Symbol, String | Symbol]) -> void
    def controllers(names)
      names.each_value do |name|
        coexec_whole(@coexec_scope, name)
        coexec_whole(@coexec_scope.with(module: nil), name) if @coexec_scope[:module].present?
      end
    end

    # Their arguments change no controller, action or path, and are seldom plain data.
    #: (*untyped) ?{ () -> void } -> void
    def constraints(*, &block)
      coexec_within(@coexec_scope, &block)
    end

    #: (*untyped) ?{ () -> void } -> void
    def defaults(*, &block)
      coexec_within(@coexec_scope, &block)
    end

    # Devise's `devise_scope`, `as`, `authenticate`, `authenticated` and `unauthenticated` are constraints too.
    # Another gem's call is taken to be like them.
    #: (Symbol, *untyped) ?{ () -> void } -> void
    def method_missing(_name, *arguments, &block)
      options = arguments.last
      controllers(options[:controllers]) if options.is_a?(Hash) && options[:controllers].is_a?(Hash)
      coexec_within(@coexec_scope, &block)
    end

    private

    #: (RouteScope) ?{ () -> void } -> nil
    def coexec_within(scope, &block)
      outer = @coexec_scope
      @coexec_scope = scope
      block.call if block
      @coexec_scope = outer
      nil
    end

    #: (RouteScope, String | Symbol) -> void
    def coexec_whole(scope, controller)
      Coexec.route("ANY", "/#{scope[:path]}", scope.controller_path(controller), "*")
    end

    #: (Array[untyped], Hash[Symbol, untyped]) -> void
    def coexec_match(arguments, fixed)
      call = RouteArguments.new(arguments)
      options = call.options.merge(fixed)
      call.names.each { |name| RouteMatch.new(@coexec_scope, name, options).report }
      return unless call.names.empty?

      # `get "photos" => "photos#index"`
      path = options.keys.find { |key| key.is_a?(String) }
      RouteMatch.new(@coexec_scope, path, options.merge(coexec_role(options[path]) => options[path])).report if path
    end

    #: (untyped) -> Symbol
    def coexec_role(target)
      return :action if target.is_a?(Symbol)

      target.is_a?(String) && !target.include?("#") ? :controller : :to
    end

    #: (RouteResource, Hash[untyped, untyped]) ?{ () -> void } -> void
    def coexec_resource(resource, options, &block)
      outer = options[:shallow] ? @coexec_scope.with(shallow: true) : @coexec_scope
      limits = options[:only] || options[:except] ? options : outer[:limits]
      # The other options make a scope round the resource.
      scope = outer.for_child.given(options.except(:path, :controller, :only, :except)).inside(resource)
      coexec_within(scope) do
        block.call if block
        concerns(options[:concerns]) if options[:concerns]
      end
      resource.actions(limits).each do |action, verbs, level|
        RouteMatch.new(scope, action, { via: verbs, on: level }).report
      end
    end
  end
end
