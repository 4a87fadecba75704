# Helpers, which controllers and models may call too. Templates are not followed.
module Coexec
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
