# Gems: sidekiq
module Sidekiq
  extend Coexec::Quiet

  def self.configure_server = nil
  def self.configure_client = nil

  module Job
    extend ActiveSupport::Concern

    class_methods do
      def perform_inline(*arguments) = new.perform(*arguments)
      alias_method :perform_sync, :perform_inline
      def perform_async(*arguments) = Coexec.defer("#{name}#perform", self, :perform_inline, arguments).then { Coexec.text }
      def perform_in(_time, *arguments) = perform_async(*arguments)
      alias_method :perform_at, :perform_in
      def perform_bulk(all, **) = all.each { |arguments| perform_async(*arguments) }
      def push_bulk(all, **) = all.each { |each| perform_async(*(block_given? ? yield(each) : each)) }
      def set(*) = self
      def sidekiq_retry_in = nil

      inert :sidekiq_options, :sidekiq_retries_exhausted, :queue_as
    end

    def logger = Rails.logger
  end

  Worker = Job

  Coexec.lists_entries { Coexec.own(Object).each { |each| Coexec.job(each, :perform_inline) if each < Job } }
end
