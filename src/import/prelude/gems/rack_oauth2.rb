# Gems: rack-oauth2
# The blocks of its endpoints and of its middleware are followed, on a request that may say anything.
module Rack
  extend Coexec::Quiet

  module OAuth2
    module Server
      module Abstract
        class Error < StandardError
          inert :status, :error, :description, :uri, :realm, :protocol_params, :redirect_uri, :state
        end

        %w[BadRequest Unauthorized Forbidden ServerError TemporarilyUnavailable].each do |name|
          const_set(name, Class.new(Error))
        end

        class Request
          include Coexec::Quiet
          include Coexec::Sealed

          #: (Class) -> void
          def initialize(handler)
            @handler = handler
          end

          #: (*untyped) -> String
          def verify_redirect_uri!(*) = Coexec.maybe ? Coexec.text : bad_request!

          %i[bad_request! invalid_request! invalid_grant! invalid_scope! unauthorized_client! access_denied!
             unsupported_grant_type! unsupported_response_type!].each do |name|
            define_method(name) { |*| raise @handler::BadRequest }
          end

          %i[unauthorized! invalid_client! invalid_token!].each do |name|
            define_method(name) { |*| raise @handler::Unauthorized }
          end

          #: (*untyped) -> bot
          def insufficient_scope!(*) = raise(Resource::Forbidden)

          # An extension may add other ways to refuse it.
          #: (Symbol, *untyped) -> untyped
          def method_missing(name, *given)
            name.end_with?("!") ? Coexec.gap("`#{name}` of an OAuth request") : super
          end
        end

        class Handler
          #: (*untyped) ?{ (Request, untyped) -> untyped } -> void
          def initialize(*, &block)
            @block = block
          end

          #: (untyped) -> Array[untyped]
          def call(_env)
            begin
              request = Request.new(self.class)
              request.bad_request! if Coexec.maybe
              @block&.call(request, Coexec::Silent.new)
              Coexec.gap_if_writing("a token whose response may write", :token_response)
              Coexec.may_raise
            rescue Error => e
              raise e if e.is_a?(Authorize::BadRequest) && Coexec.maybe
            end
            [Coexec.number, Coexec.unknown, Coexec.unknown]
          end
        end
      end

      class Token < Abstract::Handler
        class BadRequest < Abstract::BadRequest; end
        class Unauthorized < Abstract::Unauthorized; end
      end

      class Authorize < Abstract::Handler
        class BadRequest < Abstract::BadRequest; end
      end

      class Resource < Abstract::Handler
        ACCESS_TOKEN = "rack.oauth2.access_token"

        %w[BadRequest Unauthorized Forbidden].each { |name| const_set(name, Class.new(Abstract.const_get(name))) }

        class Bearer < Resource
          const_set(:Unauthorized, Class.new(Resource::Unauthorized))
        end

        $__access_token = nil

        #: (untyped) -> untyped
        def call(_env) = Coexec.gap("an OAuth resource outside the application's middleware")

        # Whether the request gets through.
        #: () -> bool
        def __authenticate
          $__access_token = @block.call(Abstract::Request.new(self.class)) if Coexec.maybe
          true
        rescue Abstract::Error
          false
        end

        module Mounting
          #: (untyped, *untyped) ?{ (untyped) -> untyped } -> void
          def use(middleware, *arguments, &block)
            return super unless block && !Coexec.data?(middleware) && middleware.is_a?(Class) && middleware < Resource

            resource = middleware.new(&block)
            @__resources = [*@__resources, resource]
            Coexec.entry(:other, "#{middleware.name}#call", Coexec.here, []) { resource.__authenticate }
          end

          #: () -> bool
          def enter
            super && begin
              $__replaying = true
              [*@__resources].all?(&:__authenticate)
            ensure
              $__replaying = false
            end
          end

          #: () -> boolish
          def __has_resources? = @__resources
        end

        module Lookup
          #: (untyped) -> untyped
          def [](key)
            is_token = Coexec.known?(key) && key == ACCESS_TOKEN
            return super unless is_token

            Coexec::MIDDLEWARE.__has_resources? && !Coexec.can_write?(__value) ? $__access_token : Coexec.anything
          end
        end

        Coexec::Middleware.prepend(Mounting)
        Coexec::RackEnv.prepend(Lookup)
      end
    end
  end
end
