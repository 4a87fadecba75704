# Controllers: their filters, and what it is for one to have answered.
module AbstractController
  class DoubleRenderError < StandardError; end

  module Callbacks
    extend ActiveSupport::Concern

    included { include ActiveSupport::Callbacks }

    class_methods do
      %i[before after around].each do |kind|
        ["", "append_", "prepend_"].each do |where|
          define_method("#{where}#{kind}_action") do |*filters, **options, &block|
            (filters + [block].compact).each do |filter|
              set_callback(:process_action, kind, filter, **__for_actions(options),
                           prepend: where == "prepend_" || options[:prepend], method_name: kind)
            end
          end
        end
        define_method("skip_#{kind}_action") do |*filters, **options|
          skip_callback(:process_action, kind, *filters, **__for_actions(options))
        end
        alias_method "#{kind}_filter", "#{kind}_action"
        alias_method "skip_#{kind}_filter", "skip_#{kind}_action"
      end

      def __for_actions(options)
        { if: :only, unless: :except }.to_h do |key, list|
          names = options[list] && Array(options[list]).map(&:to_s)
          [key, (names ? [Coexec::ForActions.new(names).to_proc] : []) + Array.wrap(options[key])]
        end
      end
    end
  end
end

module Coexec
  class ForActions
    def initialize(names)
      @names = names
    end

    def to_proc = @names.then { |names| -> { names.include?(action_name) } }
  end

  # The blocks of a `respond_to`, one of which runs.
  class Formats
    def initialize = @blocks = []
    def run = (@blocks.empty? || Coexec.maybe ? raise(ActionController::UnknownFormat) : Coexec.any_of(@blocks).call)

    def method_missing(*, &block)
      @blocks << if block
                   -> { block.arity == 0 ? block.call : Formats.new.tap { |variants| block.call(variants) }.run }
                 else
                   -> {}
                 end
      self
    end
  end

  class Routes
    include Quiet

    def initialize(namespace)
      @namespace = namespace
    end

    def draw(&block)
      Coexec.instance_variable_set(:@has_routes, true)
      Mapper.draw(@namespace, &block)
    end
    alias append draw
    alias prepend draw

    def url_helpers = UrlHelpers
  end

  module UrlHelpers
    include Helpers
    extend Helpers
  end

  @routes = {}
  @actions = {}

  def self.route(verb, path, controller, action)
    key = [controller, action].map { |part| known?(part) ? part.to_s : "*" }.join("#")
    (@actions[controller.to_s] ||= []) << action.to_s if known?(controller) && known?(action) && known?(verb)
    (@routes[key] ||= []) << "#{verb} #{known?(path) ? path : '…'}" if known?(verb)
  end

  def self.routes_to(controller, action)
    ["#{controller}##{action}", "#{controller}#*", "*##{action}", "*#*"].flat_map { |key| @routes[key] || [] }
  end

  lists_entries do
    controllers = ActionController::Metal.descendants.select { |each| each.name && !each.__prelude? }
    each_alone(controllers + outside_controllers) do |controller|
      path = controller.name.delete_suffix("Controller").underscore
      own = public_methods_of(controller).select { |name, _| required_arguments(controller, name) == 0 }
      inherited = controller < ActionController::Metal ? controller.__gem_actions : []
      lower = controller.ancestors.grep(Class).take_while do |each|
        each == controller || !each.name&.end_with?("ApplicationController")
      end
      particular = lower.flat_map { |each| each.instance_methods(false) }
      (own.keys | inherited | (@actions[path] || []) - ["*"]).each do |action|
        routes = routes_to(path, action)
        way = !@has_routes || !routes.empty? ? :request : :unrouted
        # It has such a method only from a module, or because all the application's controllers have.
        next if way == :unrouted && !particular.include?(action.to_sym)

        entry(way, "#{controller.name}##{action}", own[action] || line(controller), routes) do
          process(controller, action, own.key?(action))
        end
      end
    end
  end

  # Those that inherit from a gem's controller.
  def self.outside_controllers
    Object.descendants.select do |each|
      each.__name&.end_with?("Controller") && !each.__prelude? && !each.__outside? &&
        !(each < ActionController::Metal) && each.ancestors.any?(&:__outside?)
    end
  end

  def self.process(controller, action, is_defined)
    return gap("a controller whose superclass is not in the application") unless controller < ActionController::Metal

    note_gaps(controller)
    gap("an action that the application doesn't define") if !is_defined && controller.__has_outside_actions?
    controller.new.__process(action) if MIDDLEWARE.enter
  end
end

module ActionController
  class Metal
    include Coexec::Declared
    include Coexec::Helpers
    include ActiveSupport::Rescuable
    include AbstractController::Callbacks

    attr_accessor :action_name

    class << self
      def controller_path = name.delete_suffix("Controller").underscore
      def controller_name = controller_path.split("/").last

      #: () -> untyped
      def helpers = Coexec::View.new(nil)

      def logger = Rails.logger

      #: () -> Array[String]
      def __gem_actions = []

      def __has_outside_actions?
        ancestors.any? { |each| each.__outside? && each.name.match?(/Actions?\z|Resources?|Controller\z/) }
      end

      # These may turn a request away before its action.
      def rate_limit(with: nil, **options)
        before_action(-> { with ? instance_exec(&with) : head(:too_many_requests) },
                      **options.slice(:only, :except), if: -> { Coexec.maybe })
      end

      def http_basic_authenticate_with(**options)
        before_action(-> { head :unauthorized if Coexec.maybe }, **options.slice(:only, :except))
      end

      #: (?block: Proc | Symbol | nil, **untyped) -> void
      def allow_browser(block: nil, **options)
        return unless block

        before_action(block, **options.slice(:only, :except), if: -> { Coexec.maybe })
      end

      #: (untyped, *untyped) -> void
      def use(middleware, *) = Coexec.gap_if_writing("a controller's own middleware", middleware)

      def protect_from_forgery(with: nil, **options)
        @__forgery_strategy = with.is_a?(Class) ? with : RequestForgeryProtection::ProtectionMethods::Exception
        before_action(:verify_authenticity_token, **options.slice(:only, :except, :if, :unless, :prepend))
      end

      #: () { (untyped) -> untyped } -> void
      def etag(&block) = @__etags = [*Coexec.setting(self, :@__etags), block]

      inert :helper, :helper_method, :layout, :skip_forgery_protection, :wrap_parameters,
            :add_flash_types, :respond_to, :content_security_policy, :content_security_policy_report_only,
            :permissions_policy, :default_form_builder, :stale_when_importmap_changes, :prepend_view_path,
            :append_view_path, :default_url_options, :render, :renderer, :action_methods, :view_paths, :abstract!,
            :clear_helpers, :perform_caching, :config, :param_encoding, :skip_parameter_encoding, :force_ssl,
            :default_url_options=
    end

    def __process(action)
      @action_name = params[:action] = action
      params[:controller] = controller_path
      __hooks?(:dispatch, :process) ? dispatch(action, request, response) : process_action(action)
    end

    #: (String, *untyped) -> untyped
    def dispatch(action, *) = process(action)

    #: (String, *untyped) -> untyped
    def process(action, *) = process_action(action)

    #: (String, *untyped) -> untyped
    def process_action(action, *)
      __rescuing { run_callbacks(:process_action) { Coexec.filter_of(nil) { __act(action) } } }
    end

    #: (String, *untyped) -> void
    def send_action(action, *)
      send(action) if respond_to?(action)
      default_render if __rendering_matters? && !performed?
      @__performed = true
    end

    #: () -> bool
    def __rendering_matters? = __hooks?(:default_render, :render) || __writes_on?("ActionView", "UnknownFormat")

    #: (*Symbol) -> bool
    def __hooks?(*names) = names.any? { |name| Coexec.overrides?(self.class, name) }

    # Whether a handler that may write is for an error with one of these in its name.
    #: (*String) -> bool
    def __writes_on?(*parts)
      (Coexec.setting(self, :@__rescuers) || []).any? do |classes, handler|
        classes.any? { |each| parts.any? { |part| each&.name&.include?(part) } } &&
          (Coexec.writer?(handler) || Coexec.can_write?(handler))
      end
    end

    #: (*untyped) -> void
    def default_render(*) = Coexec.maybe ? render : raise(UnknownFormat)

    def __act(action)
      Coexec.arrived
      @__has_arrived = true
      send_action(action)
      true
    end

    def __shared(callback, &block)
      owner_name = callback.owner != self.class && callback.conditions.empty? ? callback.owner.name : nil
      Coexec.filter_of(owner_name, &block)
    end

    # An inherited handler that writes only for requests which never got to their action counts as a filter.
    #: (Symbol | Proc, untyped) -> untyped
    def __handle(handler, error)
      inherited = (Coexec.setting(self.class.superclass, :@__rescuers) || []).map(&:last)
      return super if !Coexec.surely?(inherited.include?(handler)) || Coexec.writes? { super if @__has_arrived }

      Coexec.filter_of(self.class.superclass.name) { super }
    end

    def __run_before(callback) = __shared(callback) { callback.call(self) }.then { !performed? }
    def __run_after(callback) = __shared(callback) { callback.call(self) }
    def __run_around(callback, inner) = __shared(callback) { callback.call(self, &inner) }

    def params = Coexec.request

    #: () -> untyped
    def session = __request.session

    #: () -> untyped
    def cookies = __request.cookie_jar

    #: () -> untyped
    def reset_session = session.clear

    #: () -> untyped
    def request = @__request ||= ActionDispatch::Request.new
    alias __request request

    #: () -> untyped
    def helpers = Coexec::View.new(self)
    alias view_context helpers
    def controller_name = self.class.controller_name
    def controller_path = self.class.controller_path
    def performed? = !!@__performed
    def response_body = (Coexec.text if performed?)

    #: () -> void
    def verify_authenticity_token = (handle_unverified_request if __forgery_matters? && !verified_request?)

    # To turn a request away at once is as if it had never been made, unless the application does more.
    #: () -> boolish
    def __forgery_matters?
      __hooks?(:handle_unverified_request, :verified_request?) || Coexec.setting(self, :@__forgery_strategy) ||
        __writes_on?("InvalidAuthenticityToken")
    end

    #: () -> void
    def handle_unverified_request
      strategy = Coexec.setting(self, :@__forgery_strategy)
      strategy ? strategy.new(self).handle_unverified_request : raise(InvalidAuthenticityToken)
    end

    #: (*untyped, **untyped) -> void
    def redirect_back(*, **) = redirect_to(Coexec.text)
    alias redirect_back_or_to redirect_back

    def stale?(*, **) = !__fresh? || (head(:not_modified) && false)
    def fresh_when(*, **) = (head :not_modified if __fresh?)

    #: () -> bool
    def __fresh?
      Coexec.setting(self, :@__etags)&.each do |block|
        instance_exec(Coexec.unknown, &block) if Coexec.can_write?(block) && Coexec.maybe
      end
      Coexec.maybe
    end

    def http_cache_forever(**) = (yield if stale?)

    #: (untyped) -> untyped
    def response_body=(body)
      body.each { Coexec.unknown } if !Coexec.data?(body) && body.respond_to?(:each)
      @__performed = !!body
    end

    #: () -> untyped
    def flash = __request.flash

    %i[notice alert].each { |name| define_method(name) { flash[name] } }

    %i[headers response logger turbo_stream lookup_context].each do |name|
      define_method(name) { Coexec::Silent.new }
    end

    %i[render redirect_to head send_data send_file request_http_basic_authentication
       request_http_token_authentication].each do |name|
      is_checked = !%i[head send_file].include?(name) && !name.start_with?("request_")
      define_method(name) do |target = nil, *, **|
        instance_eval(&target) if name == :redirect_to && !Coexec.data?(target) && target.is_a?(Proc)
        raise AbstractController::DoubleRenderError if is_checked && performed?

        Coexec.may_raise if name == :render
        @__performed = true
      end
    end

    def respond_to(*)
      return unless block_given?

      Coexec::Formats.new.tap { |formats| yield formats }.run
    end

    %w[basic token digest].each do |kind|
      define_method("authenticate_with_http_#{kind}") do |*, &block|
        block.call(Coexec.string, Coexec.string) if Coexec.maybe
      end
      # A refusal gives the text of its answer, which is true.
      define_method("authenticate_or_request_with_http_#{kind}") do |*, &block|
        send("authenticate_with_http_#{kind}", &block) || head(:unauthorized)
      end
    end

    inert :expires_in, :expires_now, :no_store, :form_authenticity_token, :verified_request?,
          :url_from, :url_options, :default_url_options, :template_exists?, :polymorphic_path, :polymorphic_url,
          :content_type, :status, :status=, :formats, :valid_authenticity_token?, :any_authenticity_token_valid?,
          :protect_against_forgery?, :content_security_policy_nonce, :append_info_to_payload, :render_to_body,
          :turbo_frame_request?, :main_app, :content_type=
  end

  class Base < Metal
    before_action :verify_authenticity_token
  end

  class API < Metal; end

  %w[Cookies MimeResponds Live Flash Helpers RequestForgeryProtection ImplicitRender Caching Streaming
     DataStreaming].each do |name|
    const_set(name, Module.new)
  end

  module RequestForgeryProtection
    module ProtectionMethods
      # It stands for those that a symbol names too, which let the request go on.
      class Exception
        #: (*untyped) -> void
        def initialize(*) = nil

        #: () -> void
        def handle_unverified_request = (raise InvalidAuthenticityToken if Coexec.maybe)
      end

      class ResetSession
        #: (Metal) -> void
        def initialize(controller)
          @controller = controller
        end

        #: () -> void
        def handle_unverified_request = @controller.__request.reset_session
      end

      # The request goes on with no session and no cookies.
      class NullSession < ResetSession
        #: () -> void
        def handle_unverified_request = super.then { @controller.__request.cookie_jar.clear }
      end
    end
  end
end
