# Code that runs outside a request: jobs, mailers, mailboxes, channels and tasks.
module Coexec
  def self.run_deferred(receiver, name, arguments) = receiver.send(name, *arguments)

  # Lists a job. If nothing here enqueues it, its arguments may be anything.
  def self.job(job_class, runner)
    return unless overrides?(job_class, :perform)

    entry(:job, "#{job_class.name}#perform", public_methods_of(job_class)["perform"] || line(job_class), []) do
      required = Array.new(required_arguments(job_class, :perform)) { anything }
      # It may take optional arguments or keywords as well.
      maybe ? job_class.send(runner, *required, *anything.to_a) : job_class.send(runner, *required, **anything.__pairs)
    end
  end

  def self.own(base) = base.descendants.select { |each| each.__name && !each.__prelude? }

  lists_entries do
    own(ActiveJob::Base).each { |job_class| job(job_class, :perform_now) }
    own(ActionMailbox::Base).each do |mailbox|
      public_methods_of(mailbox)["process"]&.then do |at|
        entry(:other, "#{mailbox.name}#process", at, []) { mailbox.new.__run(:process, :process) }
      end
    end
    own(ActionCable::Channel::Base).each do |channel|
      actions = public_methods_of(channel)
      (actions.keys | channel.__hooks).each do |name|
        entry(:other, "#{channel.name}##{name}", actions[name] || line(channel), []) do
          channel.allocate.__act(name, actions.keys - %w[subscribed unsubscribed])
        end
      end
    end
    own(ActionCable::Connection::Base).each do |connection|
      %i[connect disconnect].select { |name| overrides?(connection, name) }.each do |name|
        entry(:other, "#{connection.name}##{name}", line(connection), []) { connection.allocate.__act(name) }
      end
    end
  end

  # A class whose work is one method, with callbacks round it.
  class Worker
    include Declared
    include ActiveSupport::Callbacks
    include ActiveSupport::Rescuable

    def self.callbacks(macro, event)
      %i[before after around].each do |kind|
        define_singleton_method("#{kind}_#{macro}") do |*filters, **options, &block|
          set_callback(event, kind, *filters, **options, &block)
        end
      end
    end

    def __run(event, name, *arguments)
      Coexec.note_gaps(self)
      result = nil
      ending = __rescuing(false) { run_callbacks(event) { (result = send(name, *arguments)).then { true } } }
      ending.is_a?(Exception) ? ending : result
    end

    def logger = Rails.logger
  end
end

module ActiveJob
  Coexec.called_by :perform, :perform_now

  class Base < Coexec::Worker
    callbacks :perform, :perform
    callbacks :enqueue, :enqueue

    attr_accessor :arguments

    class << self
      def perform_now(*arguments) = new(*arguments).perform_now

      #: (*untyped) ?{ (*untyped) -> untyped } -> untyped
      def perform_later(*arguments) = new(*arguments).then { |job| job.enqueue.tap { yield job if block_given? } }

      def set(**) = self

      #: (untyped) -> untyped
      def deserialize(_data) = Coexec.gap("a job that is read from data")
      alias execute deserialize

      #: (*untyped, **untyped) ?{ (Base, Exception) -> void } -> void
      def retry_on(*classes, **, &block)
        rescue_from(*classes) { |error| block.call(self, error) if block && Coexec.maybe }
      end
      alias discard_on retry_on

      #: () { (Base, Exception) -> void } -> void
      def after_discard(&block)
        around_perform(if: -> { Coexec.can_write?(block) }) do |job, perform|
          perform.call
        rescue StandardError => e
          block.call(job, e) if Coexec.maybe
          raise e
        end
      end

      inert :queue_as, :queue_with_priority, :queue_adapter=, :queue_adapter, :enqueue_after_transaction_commit=,
            :sidekiq_options, :limits_concurrency, :log_arguments=, :queue_name
    end

    def initialize(*arguments)
      @arguments = arguments
    end

    def perform_now = __run(:perform, :perform, *arguments)
    def set(**) = self

    def enqueue(**)
      run_callbacks(:enqueue) do
        serialize
        Coexec.may_raise
        Coexec.cases(self.class) { |own| Coexec.defer("#{own.name}#perform", own, :__resume, [__kept, *arguments]) }
              .then { self }
      end
    end

    # A job that serialises itself takes its state through the queue.
    def __kept
      names = Coexec.overrides?(self.class, :deserialize) ? instance_variables - [:@arguments] : []
      names.to_h { |name| [name, instance_variable_get(name)] }
    end

    def self.__resume(kept, *arguments)
      job = new(*arguments)
      job.deserialize(Coexec.unknown)
      kept.each { |name, value| job.instance_variable_set(name, value) }
      job.perform_now
    end
    alias retry_job enqueue

    inert :job_id, :provider_job_id, :executions, :queue_name, :enqueued_at, :serialize, :deserialize
  end

  def self.perform_all_later(*jobs) = jobs.flatten.each(&:enqueue)

  module Continuable
    class Step
      include Coexec::Quiet
    end

    # A job that is resumed skips the steps that it has done.
    def step(name, **, &block) = ((block || method(name)).call(Step.new) if Coexec.maybe)
  end
end

module ActionMailer
  # Observers and interceptors are among what it is given while booting.
  #: (Symbol, *untyped) ?{ (*untyped) -> untyped } -> untyped
  def self.__use(name, *arguments, &block)
    is_kept = Coexec.use_library(self, name, *arguments, &block)
    Coexec.gap_if_writing("`#{name}`, which is given a block that may write", block) unless is_kept
    Coexec.unknown
  end

  # A mail that waits is delivered as a job of its own, whichever class would carry it.
  class MailDeliveryJob < ActiveJob::Base; end

  class Delivery
    include Coexec::Quiet
    include Coexec::Sealed

    def initialize(mailer, name, params, arguments)
      @call = [mailer, name, params, arguments]
    end

    # The mailer's action runs once, when the message is first needed.
    #: () -> untyped
    def __mailer = @mailer ||= @call[0].__compose(*@call.drop(1))

    %i[message body subject to to_s encoded html_part text_part].each do |name|
      define_method(name) { (__mailer if __writes?).then { Coexec.unknown } }
    end

    #: (**untyped) -> untyped
    def deliver_now(**)
      __writes? ? __mailer.__send_mail : Coexec.may_raise
      Coexec.use_library(Mail, :deliver)
      ActionMailer.__use(:deliver)
    end
    alias deliver deliver_now
    alias deliver_now! deliver_now

    def deliver_later(**)
      Coexec.defer("#{@call[0].name}##{@call[1]}", @call[0], :__deliver, @call.drop(1)) if __writes?
      Coexec::Silent.new
    end
    alias deliver_later! deliver_later

    #: () -> boolish
    def __writes? = Coexec.can_write?([@call[0], Coexec.setting(@call[0], :@__blocks)])
  end

  class Base < Coexec::Worker
    include AbstractController::Callbacks
    include Coexec::Helpers

    callbacks :deliver, :deliver

    attr_reader :params, :action_name

    class Parameterized
      def initialize(mailer, params)
        @mailer = mailer
        @params = params
      end

      def method_missing(name, *arguments) = Delivery.new(@mailer, name, @params, arguments)
    end

    class << self
      def with(params) = Parameterized.new(self, params)

      def method_missing(name, *arguments, &)
        method_defined?(name) ? Delivery.new(self, name, {}, arguments) : ActionMailer.__use(name, *arguments, &)
      end

      def respond_to_missing?(*) = true

      #: (Symbol, *untyped, **untyped) ?{ (*untyped) -> untyped } -> void
      def set_callback(event, *filters, **options, &block)
        @__blocks = [*Coexec.setting(self, :@__blocks), *filters, block]
        super
      end

      #: (*untyped, **untyped) ?{ (Exception) -> void } -> void
      def rescue_from(*classes, with: nil, &block)
        @__blocks = [*Coexec.setting(self, :@__blocks), with || block]
        super
      end

      #: (Symbol, untyped, Array[untyped]) -> void
      def __deliver(name, params, arguments) = __compose(name, params, arguments).__send_mail

      #: (Symbol, untyped, Array[untyped]) -> Base
      def __compose(name, params, arguments)
        mailer = new
        mailer.instance_variable_set(:@params, params)
        mailer.instance_variable_set(:@action_name, name.to_s)
        mailer.__run(:process_action, name, *arguments).then { mailer }
      end

      inert :default, :layout, :helper, :helper_method
    end

    #: () -> void
    def __send_mail = __rescuing(false) { run_callbacks(:deliver) { Coexec.may_raise.then { true } } }

    %i[attachments headers message].each { |name| define_method(name) { |*| Coexec::Silent.new } }
    def mail(*) = Coexec::Silent.new.tap { |format| yield format if block_given? }
    inert :render, :email_address_with_name, :default_url_options
  end
end

module ActionMailbox
  class Base < Coexec::Worker
    callbacks :processing, :process
    singleton_class.inert :routing
    inert :mail, :inbound_email, :delivered!
    def bounce_with(message) = message.deliver_later.then { bounced! }
    def bounced! = @__has_bounced = true
    def __run_before(callback) = callback.call(self).then { !@__has_bounced }
  end
end

class ActionCable
  module Connection
    class Base < Coexec::Worker
      def self.identified_by(*names) = attr_accessor(*names)

      #: () -> untyped
      def cookies = request.cookie_jar

      #: () -> untyped
      def request = @__request ||= ActionDispatch::Request.new

      def reject_unauthorized_connection = raise(StandardError)
      def env = request.env
      inert :transmit, :close

      #: (Symbol) -> void
      def __act(name)
        $__replaying = true
        connect if name == :disconnect && respond_to?(:connect, true)
        $__replaying = false
        __run(name, name)
      end
    end
  end

  module Channel
    class Base < Coexec::Worker
      callbacks :subscribe, :subscribed
      callbacks :unsubscribe, :unsubscribed

      attr_reader :connection

      class << self
        alias on_subscribe after_subscribe
        alias on_unsubscribe after_unsubscribe
        inert :broadcast_to, :broadcasting_for

        #: (?untyped, **untyped) ?{ () -> void } -> void
        def periodically(callback = nil, **, &block)
          code = block || callback
          name = code.is_a?(Symbol) ? code.to_s : "periodically_#{__timers.size}"
          define_method(name) { |*| instance_exec(&code) } unless code.is_a?(Symbol)
          @__timers = [*__timers, name]
        end

        #: () -> Array[String]
        def __timers = Coexec.setting(self, :@__timers) || []

        # What Rails calls of its own accord, even if it is private or has only callbacks.
        #: () -> Array[String]
        def __hooks
          __timers + %w[subscribed unsubscribed].select do |name|
            Coexec.overrides?(self, name) || !__callbacks_for(name).empty?
          end
        end
      end

      # A channel lives on from its subscription, as does its connection, and keeps what earlier messages set.
      #: (String, Array[String]) -> void
      def __act(name, actions)
        @connection = Coexec.own(Connection::Base).first&.allocate
        $__replaying = name != "subscribed"
        @connection.connect if @connection.respond_to?(:connect, true)
        unless name == "subscribed"
          __run(:subscribed, :subscribed)
          actions.each { |action| send(action, Coexec.part_of_request(:earlier)) if Coexec.maybe }
        end
        $__replaying = false
        __run(name.to_sym, name, Coexec.part_of_request(:data))
      end

      def params = Coexec.request
      def subscribed = nil

      #: () -> untyped
      def unsubscribed = nil

      def method_missing(name, *arguments) = connection.respond_to?(name, true) ? connection.send(name) : super
      inert :stream_from, :stream_for, :stream_or_reject_for, :stop_all_streams, :stop_stream_from, :stop_stream_for,
            :transmit, :reject, :broadcast_to, :subscription_rejected?, :ensure_confirmation_sent
    end
  end
end

module Rake
  @names = []
  @tasks = {}

  class Task
    def self.[](name) = Rake.tasks[name.to_s] || Coexec::Silent.new
    def self.task_defined?(name) = Rake.tasks.key?(name.to_s)

    attr_reader :blocks, :prerequisites

    #: (Array[untyped]) -> void
    def initialize(scope)
      @scope = scope
      @blocks = []
      @prerequisites = []
    end

    # Those that it depends on come first, and may leave variables for it. It runs only once, unless
    # it has been enabled again in some way that is not followed.
    #: (*untyped) -> void
    def invoke(*)
      return if @is_invoked && Coexec.maybe

      @is_invoked = true
      Coexec.recursive(self, nil) do
        @prerequisites.each { |name| __lookup(name)&.invoke }
        execute
      end
    end

    #: (untyped) -> Task?
    def __lookup(name)
      return unless Coexec.known?(name)

      @scope.size.downto(0).filter_map { |depth| Rake.tasks[[*@scope.first(depth), name].join(":")] }.first
    end

    #: (*untyped) -> void
    def execute(*) = @blocks.each { |block| block.call(Coexec::Silent.new, Coexec.unknown) }

    def enhance(*, &block) = (@blocks << block if block)
    def reenable = @is_invoked = false
    inert :clear
  end

  class << self
    attr_reader :names, :tasks

    # Those that a task depends on are actions of their own.
    #: (untyped, untyped, Proc?) -> void
    def define(given, needs, block)
      name = [*names, given.is_a?(Hash) ? given.keys.first : given].join(":")
      return unless Coexec.known?(name)

      task = (tasks[name] ||= Task.new(names.dup))
      task.prerequisites.concat(Array(needs))
      return unless block

      task.blocks << block
      Coexec.entry(:other, "rake #{name}", Coexec.here, []) { task.invoke }
    end
  end

  module DSL
    #: (?untyped, *untyped, **untyped) ?{ (*untyped) -> void } -> void
    def task(given = nil, *, **named, &block)
      Rake.define(given || named, (given.is_a?(Hash) ? given : named).values.first, block)
    end
    alias multitask task
    alias file task
    def desc(*) = nil

    def namespace(name)
      Rake.names << name
      yield
      Rake.names.pop
    end
  end
end

Coexec::Main.include(Rake::DSL)
