# frozen_string_literal: true

require 'action_cable'
require 'action_mailbox'
require 'rake'

module Conformance
  # Calls a task, a channel or a mailbox with the given strings, as its framework would.
  module Entries
    Connection = Struct.new(:identifiers, :logger) do
      def transmit(*) = nil
    end

    # Stands in for the row of Action Mailbox's own table.
    InboundEmail = Struct.new(:mail, :status) do
      %i[processing delivered bounced failed].each do |name|
        define_method("#{name}!") { self.status = name }
        define_method("#{name}?") { status == name }
      end
    end

    class << self
      def task(given)
        @tasks ||= Rails.application.load_tasks
        Rake::Task.tasks.each(&:reenable)
        Rake::Task['data:tidy'].invoke(*given.values)
      end

      def channel(given)
        channel = RoomChannel.new(Connection.new([], Logger.new(nil)), 'room', given.with_indifferent_access)
        channel.subscribe_to_channel
        channel.perform_action(given.merge('action' => 'speak'))
      end

      def mailbox(given) = RepliesMailbox.receive(InboundEmail.new(Mail.new(given)))
    end
  end
end
