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

  # The session or the cookies. What a request has put in it is there to read.
  class Jar
    include Quiet
    include Sealed

    #: (String) -> void
    def initialize(name)
      @__name = name
    end

    #: (untyped) -> untyped
    def [](key)
      return Coexec.unknown if @__has_unknown_key && Coexec.maybe
      return instance_variable_get("@#{key}") if Coexec.known?(key) && instance_variable_defined?("@#{key}")

      Coexec.param(Coexec.request, "#{@__name}.#{key}") unless @__is_cleared
    end

    #: (untyped, untyped) -> void
    def []=(key, value)
      value = value[:value] if @__name != "session" && value.is_a?(Hash) && value.key?(:value)
      Coexec.known?(key) ? instance_variable_set("@#{key}", value) : @__has_unknown_key = true
    end
    alias store []=

    #: (untyped, ?untyped) ?{ (untyped) -> untyped } -> untyped
    def fetch(key, other = nil) = self[key] || (block_given? ? yield(key) : other)

    #: (untyped, **untyped) -> untyped
    def delete(key, **)
      @__signed&.delete(key)
      @__encrypted&.delete(key)
      self[key].tap { self[key] = nil }
    end

    #: (untyped) -> bool
    def key?(key) = !self[key].nil?

    #: (Hash[untyped, untyped]) -> Jar
    def update(pairs) = tap { pairs.each { |key, value| self[key] = value } }
    alias merge! update

    #: (**untyped) -> bool
    def clear(**)
      instance_variables.each { |name| instance_variable_set(name, nil) }
      @__signed&.clear
      @__encrypted&.clear
      @__is_cleared = true
    end
    alias destroy clear

    #: () -> Jar
    def permanent = self

    # A cookie may be there and yet fail to verify, so each of these reads a value of its own.
    #: () -> Jar
    def signed = @__signed ||= Jar.new("signed")

    #: () -> Jar
    def encrypted = @__encrypted ||= Jar.new("encrypted")
  end

  class Request
    include Quiet
    include Sealed

    def params = Coexec.request
    alias parameters params
    def env = Coexec.outside

    # Each holds only a part of `params`.
    %i[request_parameters query_parameters].each do |name|
      define_method(name) { Coexec.part_of_request(name) }
    end

    #: () -> Jar
    def session = @session ||= Jar.new("session")

    #: () -> Jar
    def cookie_jar = @cookie_jar ||= Jar.new("cookies")

    #: () -> bool
    def reset_session = session.clear
  end

  # Data that is sent beside `params`.
  #: (Symbol) -> untyped
  def self.part_of_request(name)
    $__has_plain_params = true
    param(request, name) || ActionController::Parameters.new
  end

  # What `helpers` gives. Only those of the application's helpers that may write are followed.
  class View
    include Quiet
    include Sealed

    #: (untyped) -> void
    def initialize(controller)
      @controller = controller
    end

    #: (Symbol, *untyped, **untyped) ?{ (*untyped) -> untyped } -> untyped
    def method_missing(name, *arguments, **options, &block)
      return super unless Coexec.writer?(name)

      target = Template.method_defined?(name) ? Template.new(@controller) : @controller
      target.respond_to?(name, true) ? target.send(name, *arguments, **options, &block) : super
    end
  end

  # The `self` of a helper.
  class Template < View
    #: (Module) -> void
    def self.take_helpers(scope)
      scope.constants.each do |name|
        inner = scope.__own_constant(name)
        next if Coexec.data?(inner) || !inner.is_a?(Module) || inner.__prelude? || inner.__outside?

        include(inner) if name.end_with?("Helper") && !inner.is_a?(Class)
        take_helpers(inner) if scope == Object
      end
    end

    #: (Symbol, *untyped, **untyped) ?{ (*untyped) -> untyped } -> untyped
    def method_missing(name, *arguments, **options, &block)
      @controller.respond_to?(name, true) ? @controller.send(name, *arguments, **options, &block) : super
    end

    Coexec.once_loaded { take_helpers(Object) }
  end

  # What views and controllers are given to make text with.
  module Helpers
    def method_missing(name, *arguments, **options, &block)
      name.end_with?("_path", "_url") ? Coexec.text : super
    end

    inert :url_for, :t, :translate, :l, :localize, :dom_id, :dom_class, gives: :text

    #: (*untyped) -> String
    def render_to_string(*) = Coexec.may_raise.then { Coexec.text }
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
      classes = controller.ancestors.grep(Class)
      lower = classes.take_while { |each| each == controller || !each.name&.end_with?("ApplicationController") }
      particular = lower.flat_map { |each| each.instance_methods(false) }
      (own.keys | inherited | (@actions[path] || []) - ["*"]).each do |action|
        routes = routes_to(path, action)
        way = !@has_routes || !routes.empty? ? :request : :unrouted
        # It has such a method only because all the application's controllers have.
        is_common = classes[lower.size]&.method_defined?(action) && !particular.include?(action.to_sym)
        next if way == :unrouted && is_common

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

# What middleware wraps `env` in.
module ActionDispatch
  class Request < Coexec::Request; end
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

      def protect_from_forgery(**options)
        before_action(:verify_authenticity_token, **options.slice(:only, :except, :if, :unless, :prepend))
      end

      inert :helper, :helper_method, :layout, :skip_forgery_protection, :wrap_parameters, :allow_browser,
            :add_flash_types, :etag, :respond_to, :content_security_policy, :content_security_policy_report_only,
            :permissions_policy, :default_form_builder, :stale_when_importmap_changes, :prepend_view_path,
            :append_view_path, :default_url_options, :render, :renderer, :action_methods, :view_paths, :abstract!, :use,
            :clear_helpers, :perform_caching, :config, :param_encoding, :skip_parameter_encoding, :force_ssl,
            :default_url_options=
    end

    def __process(action)
      @action_name = params[:action] = action
      params[:controller] = controller_path
      process_action(action)
    end

    #: (String, *untyped) -> untyped
    def process_action(action, *)
      __rescuing { run_callbacks(:process_action) { Coexec.filter_of(nil) { __act(action) } } }
    end

    #: (String, *untyped) -> void
    def send_action(action, *)
      send(action) if respond_to?(action)
      default_render if Coexec.overrides?(self.class, :default_render) && !performed?
      @__performed = true
    end

    def __act(action)
      Coexec.arrived
      send_action(action)
      true
    end

    def __shared(callback, &block)
      owner_name = callback.owner != self.class && callback.conditions.empty? ? callback.owner.name : nil
      Coexec.filter_of(owner_name, &block)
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
    def request = @__request ||= Coexec::Request.new
    alias __request request

    #: () -> untyped
    def helpers = Coexec::View.new(self)
    alias view_context helpers
    def controller_name = self.class.controller_name
    def controller_path = self.class.controller_path
    def performed? = !!@__performed
    def response_body = (Coexec.text if performed?)
    def verify_authenticity_token = (handle_unverified_request if Coexec.maybe)
    def handle_unverified_request = (raise InvalidAuthenticityToken if Coexec.maybe)
    def stale?(*, **) = Coexec.maybe || (head(:not_modified) && false)
    def fresh_when(*, **) = (head :not_modified if Coexec.maybe)
    def http_cache_forever(**) = (yield if stale?)

    #: (untyped) -> untyped
    def response_body=(body)
      @__performed = !!body
    end

    %i[flash headers response logger turbo_stream lookup_context].each do |name|
      define_method(name) { Coexec::Silent.new }
    end

    %i[render redirect_to redirect_back redirect_back_or_to head send_data send_file request_http_basic_authentication
       request_http_token_authentication].each do |name|
      is_checked = !%i[head send_file].include?(name) && !name.start_with?("request_")
      define_method(name) do |*, **|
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

    inert :expires_in, :expires_now, :no_store, :notice, :alert, :form_authenticity_token, :verified_request?,
          :url_from, :url_options, :default_url_options, :template_exists?, :polymorphic_path, :polymorphic_url,
          :content_type, :status, :status=, :formats, :valid_authenticity_token?, :any_authenticity_token_valid?,
          :protect_against_forgery?, :content_security_policy_nonce, :append_info_to_payload, :render_to_body,
          :default_render, :turbo_frame_request?, :main_app, :content_type=
  end

  class Base < Metal; end
  class API < Metal; end

  %w[Cookies MimeResponds Live Flash Helpers RequestForgeryProtection ImplicitRender Caching Streaming
     DataStreaming].each do |name|
    const_set(name, Module.new)
  end

  module RequestForgeryProtection
    module ProtectionMethods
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

module ActionView
  module Helpers
    include Coexec::Helpers

    %w[TextHelper NumberHelper DateHelper SanitizeHelper TagHelper UrlHelper TranslationHelper AssetUrlHelper
       OutputSafetyHelper JavaScriptHelper AssetTagHelper FormOptionsHelper].each do |name|
      const_set(name, Module.new).include(Coexec::Helpers)
    end

    TextHelper.inert :truncate, :pluralize, :simple_format, :word_wrap, :excerpt, :highlight, gives: :string
    SanitizeHelper.inert :sanitize, :strip_tags, :strip_links, gives: :string
    TagHelper.inert :tag, :content_tag
    UrlHelper.inert :link_to, :mail_to, gives: :text
    DateHelper.inert :time_ago_in_words, :distance_of_time_in_words, gives: :text
    NumberHelper.inert :number_to_currency, :number_with_delimiter, :number_to_human_size, :number_with_precision,
                       :number_to_percentage, :number_to_human, gives: :text
  end

  RecordIdentifier = Module.new.include(Coexec::Helpers).extend(Coexec::Helpers)
end
