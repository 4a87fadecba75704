# frozen_string_literal: true

module Conformance
  # A way in that is neither a controller nor a job. `kind` is :task, :channel or :mailbox, and `inputs` maps the names
  # of the strings that it is given to their types.
  Entry = Struct.new(:kind, :action, :path, :inputs, :source)

  # Writes a rake task, a channel and a mailbox.
  class EntryFiles
    include Text

    def initialize(dice, grammar, domain)
      @dice = dice
      @grammar = grammar
      @domain = domain
    end

    def entries
      (%i[task channel mailbox] & @domain.extras).map do |kind|
        @parameters = Routines.parameters(@dice, @domain, 1..2)
        inputs = @parameters.to_h { |each| [each.code, each.model ? Type.new(:id, each.model) : each.type] }
        action, path, source = send(kind)
        Entry.new(kind, action, path, inputs, source)
      end
    end

    private

    def read(parameter, source)
      code = format(source, parameter.code)
      { record: "#{parameter.model&.name}.find(#{code})", integer: "#{code}.to_i", boolean: "#{code} == \"true\"" }
        .fetch(parameter.kind, code)
    end

    def bindings(source) = @parameters.map { |each| "#{each} = #{read(each, source)}" }
    def body(*variables, exit:) = @grammar.within(Scope.of(*variables, exit:).inner) { |it| it.body(1..2) }

    def task
      first = nest('task prepare: :environment do', body(exit: 'next')) if @dice.chance(40)
      needs = first && @dice.chance(60) ? ':prepare' : ':environment'
      invoked = [renewal, 'Rake::Task["data:prepare"].invoke'] if first && @dice.chance(60)
      ['rake data:tidy', 'lib/tasks/data.rake',
       nest('namespace :data do', first,
            nest("task :tidy, %i[#{@parameters.join(' ')}] => #{needs} do |_, args|", bindings('args[:%s]'), invoked,
                 body(*@parameters, exit: 'next')))]
    end

    # A task runs once, unless it is enabled again.
    def renewal = @dice.one_of(nil, 'Rake::Task["data:prepare"].reenable', 'Rake.application.tasks.each(&:reenable)')

    # What `subscribed` has loaded is still there when a message comes.
    def channel
      held = Expr.new("@#{@parameters.first}", @parameters.first.type)
      loading = "#{held} = #{read(@parameters.shift, 'params[:%s]')}"
      ['RoomChannel#speak', 'app/channels/room_channel.rb',
       nest('class RoomChannel < ActionCable::Channel::Base', nest('def subscribed', loading),
            nest('def speak(data)', bindings('data["%s"]'), body(held, *@parameters, exit: 'return')))]
    end

    def mailbox
      time = @dice.one_of('before', 'after', nil)
      bounce = "bounced! if #{@grammar.within(Scope.of, &:condition)}" if @dice.chance(30)
      ['RepliesMailbox#process', 'app/mailboxes/replies_mailbox.rb',
       nest('class RepliesMailbox < ActionMailbox::Base',
            time && nest("#{time}_processing do", body(exit: 'next'), bounce),
            nest('def process', bindings('mail["%s"].to_s'), body(*@parameters, exit: 'return')))]
    end
  end
end
