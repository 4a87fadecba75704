# Gems: noticed
# Its events and notifications are in tables of its own.
Coexec.gem_model("Noticed::Notification", "noticed_notifications")

module Noticed
  class Event
    include ActiveModel::Validations

    class << self
      #: (untyped) -> Event
      def with(params) = new(params)

      #: (?untyped, **untyped) -> Event
      def deliver(recipients = nil, **) = new({}).deliver(recipients)
      alias deliver_later deliver

      #: (?untyped) ?{ () -> untyped } -> void
      def recipients(code = nil, &block) = @recipients = code || block

      #: (Symbol, **untyped) ?{ (untyped) -> void } -> void
      def deliver_by(_name, **options)
        config = ActiveSupport::OrderedOptions.new(options)
        yield config if block_given?
        what = "a delivery that may write"
        config[:class] ? Coexec.gap(what) : Coexec.gap_if_writing(what, *config.values)
      end
      alias bulk_deliver_by deliver_by

      inert :required_params, :required_param, :notification_methods
    end

    attr_reader :params

    #: (untyped) -> void
    def initialize(params)
      @params = params
    end

    #: () -> untyped
    def record = params[:record]

    #: (?untyped, **untyped) -> Event
    def deliver(recipients = nil, **)
      code = Coexec.setting(self, :@recipients)
      ActiveSupport::Callbacks.invoke(self, code) if code && !recipients
      validate!
      self
    end
    alias deliver_later deliver
  end
end
