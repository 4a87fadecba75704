# Gems: turbo-rails
# A broadcast only renders.
module Turbo
  extend Coexec::Quiet

  module Broadcastable
    ACTIONS = %w[append prepend replace update remove before after action render refresh].freeze

    ACTIONS.product(["", "_later"]).each do |action, later|
      inert "broadcast_#{action}#{later}", "broadcast_#{action}#{later}_to", gives: nil
    end
  end

  module Streams
    module Broadcasts
      include Broadcastable
    end

    module StreamName
      inert :signed_stream_name, :verified_stream_name, :stream_name_from

      module ClassMethods
        inert :verified_stream_name_from_params
      end
    end

    module ActionHelper
      inert :turbo_stream_action_tag
    end
  end

  Coexec.quiet("Turbo::StreamsChannel")
end

class ActiveRecord::Base
  include Turbo::Broadcastable

  %i[broadcasts broadcasts_to broadcasts_refreshes broadcasts_refreshes_to].each do |name|
    define_singleton_method(name) { |*| nil }
  end

  #: () { () -> untyped } -> untyped
  def self.suppressing_turbo_broadcasts = yield
end

ActionController::Metal.inert :turbo_frame_request_id, :turbo_native_app?, :hotwire_native_app?
