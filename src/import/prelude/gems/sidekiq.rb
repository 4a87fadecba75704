# Gems: sidekiq
module Sidekiq
  extend Coexec::Quiet

  class << self
    # What a client is given may run in `perform_async`, and what the server is given runs around its jobs.
    #: () { (untyped) -> void } -> void
    def configure_server(&block) = Coexec.hand_over(:configure_server, block)

    # Arguments go through the queue as JSON, so symbols come out as strings.
    #: (untyped) -> untyped
    def __as_json(value)
      Coexec.cases(value) do |own|
        next own if Coexec.data?(own)

        case own
        when Symbol then own.to_s
        when Hash then own.to_h { |key, inner| [key.to_s, __as_json(inner)] }
        when Array then own.map { |each| __as_json(each) }
        else own
        end
      end
    end
  end

  module Job
    extend ActiveSupport::Concern
    include Coexec::Declared

    module ClassMethods
      #: (*untyped) -> untyped
      def perform_inline(*arguments) = __perform(*Sidekiq.__as_json(arguments))
      alias perform_sync perform_inline

      #: (*untyped) -> String
      def perform_async(*arguments)
        Coexec.use_library(Sidekiq, :perform_async)
        Coexec.defer("#{name}#perform", self, :__perform, Sidekiq.__as_json(arguments))
        Coexec.text
      end

      #: (untyped, *untyped) -> String
      def perform_in(_time, *arguments) = perform_async(*arguments)
      alias perform_at perform_in

      #: (Array[Array[untyped]], **untyped) -> void
      def perform_bulk(all, **) = all.each { |arguments| perform_async(*arguments) }

      # As sidekiq-bulk has it: the block gives each job's arguments.
      #: (Array[untyped], **untyped) ?{ (untyped) -> untyped } -> void
      def push_bulk(all, **) = all.each { |each| perform_async(*(block_given? ? yield(each) : each)) }

      #: (*untyped) -> self
      def set(*) = self

      #: () -> nil
      def sidekiq_retry_in = nil

      # What is done once all tries have failed is an action of its own.
      #: () { (untyped, untyped) -> void } -> void
      def sidekiq_retries_exhausted(&block)
        Coexec.entry(:other, "#{name}.retries_exhausted", Coexec.here, []) do
          block.call(Coexec.unknown, Coexec.unknown)
        end
      end

      #: (*untyped) -> untyped
      def __perform(*arguments) = Coexec.note_gaps(self).then { new.perform(*arguments) }

      inert :sidekiq_options, :queue_as
    end

    #: () -> untyped
    def logger = Rails.logger

    inert :jid, gives: :text
  end

  Worker = Job

  class Client
    class << self
      #: (Hash[String, untyped]) -> void
      def push(job) = enqueue(job["class"], *job["args"])

      #: (Hash[String, untyped]) -> void
      def push_bulk(jobs) = jobs["args"].each { |arguments| enqueue(jobs["class"], *arguments) }

      #: (untyped, *untyped) -> void
      def enqueue(named, *arguments)
        Coexec.cases(named.is_a?(String) ? named.constantize : named) do |job|
          next Coexec.gap("a job whose class is not known") if Coexec.data?(job)

          job.perform_async(*arguments) if job.respond_to?(:perform_async)
        end
      end
    end
  end

  Coexec.lists_entries { Coexec.own(Object).each { |each| Coexec.job(each, :__perform) if each < Job } }
end

Coexec.called_by :perform, :perform_inline, :perform_sync
