# Gems: liquid
# A template is a view: the drops, filters and tags that it calls are not followed.
Coexec.quiet(*%w[Template Context Environment Drop Tag Block Variable Utils].map { |name| "Liquid::#{name}" })

module Liquid
  class Error < StandardError; end

  %w[SyntaxError ArgumentError ZeroDivisionError UndefinedVariable].each { |name| const_set(name, Class.new(Error)) }

  class Template
    #: (*untyped, **untyped) -> Template
    def self.parse(*, **) = Coexec.may_raise.then { new }

    # A filter may throw a value out of it.
    #: (*untyped, **untyped) -> untyped
    def render(*, **) = Coexec.may_raise.then { Coexec.unknown }
    alias render! render
  end

  [Context, Drop].each { |each| each.include(Coexec::Sealed) }
end
