# Code that runs outside a request: jobs, mailers, mailboxes, channels and tasks.
module Coexec
  def self.run_deferred(receiver, name, arguments) = receiver.send(name, *arguments)

  # Lists a job. If nothing here enqueues it, its arguments may be anything.
  def self.job(job_class, runner)
    at = public_methods_of(job_class)["perform"]
    return unless at

    entry(:job, "#{job_class.name}#perform", at, []) do
      job_class.send(runner, *Array.new(required_arguments(job_class, :perform)) { anything })
    end
  end

  def self.own(base) = base.descendants.select { |each| each.__name && !each.__prelude? }

  lists_entries do
    own(ActiveJob::Base).each { |job_class| job(job_class, :perform_now) }
    own(ActionMailbox::Base).each do |mailbox|
      public_methods_of(mailbox)["process"]&.then do |at|
        entry(:other, "#{mailbox.name}#process", at, []) { mailbox.allocate.__run(:process, :process) }
      end
    end
    own(ActionCable::Channel::Base).each do |channel|
      public_methods_of(channel).each do |name, at|
        entry(:other, "#{channel.name}##{name}", at, []) { channel.allocate.__act(name) }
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
      __rescuing(false) { run_callbacks(event) { (result = send(name, *arguments)).then { true } } }
      result
    end

    def logger = Rails.logger
  end
end

module ActiveJob
  class DeserializationError < StandardError; end

  class Base < Coexec::Worker
    callbacks :perform, :perform
    callbacks :enqueue, :enqueue

    attr_accessor :arguments

    class << self
      def perform_now(*arguments) = new(*arguments).perform_now
      def perform_later(*arguments) = new(*arguments).enqueue
      def set(**) = self

      def retry_on(*classes, **, &block) = rescue_from(*classes) { |error| block.call(self, error) if block && Coexec.maybe }
      alias discard_on retry_on

      inert :queue_as, :queue_with_priority, :queue_adapter=, :queue_adapter, :enqueue_after_transaction_commit=,
            :sidekiq_options, :limits_concurrency, :log_arguments=, :queue_name, :after_discard
    end

    def initialize(*arguments)
      @arguments = arguments
    end

    def perform_now = __run(:perform, :perform, *arguments)
    def set(**) = self

    def enqueue(**)
      run_callbacks(:enqueue) do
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
      new(*arguments).tap { |job| kept.each { |name, value| job.instance_variable_set(name, value) } }.perform_now
    end
    alias retry_job enqueue

    inert :job_id, :provider_job_id, :executions, :queue_name, :enqueued_at, :serialize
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
  class Delivery
    include Coexec::Quiet
    include Coexec::Sealed

    def initialize(mailer, name, params, arguments)
      @call = [mailer, name, params, arguments]
    end

    def deliver_now(**) = (@call[0].__deliver(*@call.drop(1)) if __writes?)
    alias deliver deliver_now
    alias deliver_now! deliver_now
    def deliver_later(**)
      Coexec.defer("#{@call[0].name}##{@call[1]}", @call[0], :__deliver, @call.drop(1)) if __writes?
    end
    alias deliver_later! deliver_later
    def __writes? = Coexec.can_write?(@call[0])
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

      def method_missing(name, *arguments)
        method_defined?(name) ? Delivery.new(self, name, {}, arguments) : Coexec.unknown
      end

      def respond_to_missing?(*) = true

      def __deliver(name, params, arguments)
        mailer = allocate
        mailer.instance_variable_set(:@params, params)
        mailer.instance_variable_set(:@action_name, name.to_s)
        mailer.__run(:process_action, name, *arguments).then { mailer.run_callbacks(:deliver) }
      end

      inert :default, :layout, :helper, :helper_method
    end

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
      def cookies = @cookies ||= Coexec::Jar.allocate
      def request = Coexec::Request.new
      def reject_unauthorized_connection = raise(StandardError)
      inert :env, :transmit, :close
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
        inert :broadcast_to, :broadcasting_for, :periodically
      end

      # A channel lives on from its subscription, as does its connection.
      def __act(name)
        @connection = Coexec.own(Connection::Base).first&.allocate
        $__replaying = name != "subscribed"
        @connection.connect if @connection.respond_to?(:connect)
        __run(:subscribed, :subscribed) unless name == "subscribed"
        $__replaying = false
        __run(name.to_sym, name, params)
      end

      def params = Coexec.request
      def subscribed = nil
      def method_missing(name, *arguments) = connection.respond_to?(name) ? connection.send(name) : super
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

    attr_reader :blocks

    def initialize = @blocks = []

    def invoke(*)
      Coexec.recursive(self, nil) { @blocks.each { |block| block.call(Coexec::Silent.new, Coexec.unknown) } }
    end
    alias execute invoke
    def enhance(*, &block) = (@blocks << block if block)
    inert :reenable, :clear
  end

  class << self
    attr_reader :names, :tasks

    # Those that a task depends on are actions of their own.
    def define(given, block)
      name = [*names, given.is_a?(Hash) ? given.keys.first : given].join(":")
      return unless block && Coexec.known?(name)

      task = (tasks[name] ||= Task.new)
      task.blocks << block
      Coexec.entry(:other, "rake #{name}", Coexec.here, []) { task.invoke }
    end
  end

  module DSL
    def task(given = nil, *, **named, &block) = Rake.define(given || named, block)
    def desc(*) = nil

    def namespace(name)
      Rake.names << name
      yield
      Rake.names.pop
    end
  end
end

Coexec::Main.include(Rake::DSL)
