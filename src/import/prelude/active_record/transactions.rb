# Transactions, and the callbacks that wait for their end.
module ActiveRecord
  class Transaction
    $__transaction = nil

    attr_reader :outer, :records, :hooks, :done, :touched

    def self.current = $__transaction

    def self.run(requires_new: nil, joinable: true, **, &block)
      current&.joins?(requires_new) ? __joined(&block) : new(joinable).run(&block)
    end

    # An inner block swallows a rollback, and undoes nothing.
    def self.__joined
      yield current
    rescue Rollback
      nil
    end

    def initialize(is_joinable)
      @outer = Transaction.current
      @is_joinable = is_joinable
      @records = [].__aside
      @touched = [].__aside
      @hooks = []
      @done = [].__aside
    end

    def joins?(requires_new) = @is_joinable && !requires_new

    # Whether its callbacks wait for the transaction round it, as they do unless that can't be joined.
    #: () -> boolish
    def waits? = @outer&.joins?(false)

    #: () -> Transaction
    def outermost = waits? ? @outer.outermost : self

    def after_commit(&block) = @hooks << block

    def run(&block)
      Coexec.rollback_callbacks? ? Coexec.watched { __run(&block) } : __run(&block)
    rescue Rollback
      nil
    end

    def __run
      $__transaction = self
      # It commits all the same if only its savepoints have written, or nothing has.
      is_strict = Coexec.jumps_roll_back? && Coexec.maybe
      Coexec.transaction(is_strict) do
        result = yield self
        __before_commit unless waits?
        result
      end
    ensure
      how = Coexec.leaving
      $__transaction = @outer
      how == :raised || (how == :jumped && is_strict) ? __rolled_back : __committed
    end

    def __before_commit
      due = @touched
      @touched = [].__aside
      # Another object for the same row may take its turn.
      due.each { |record, names| record.__touch_late(names, !due.__known?) if record.persisted? && Coexec.maybe }
      due = @records.select { |record| Coexec.setting(record, :@__on_before_commit) }
      return if Coexec.surely?(due.empty?)

      takes_last = Coexec.option(:before_committed_on_all_records, since: 71)
      __one_for_each_row(due, takes_last).each { |record| record.__prepare_commit(self) }
    end

    # Of several objects for one row, only one has its callbacks run.
    #: (Array[Base], boolish) -> Array[Base]
    def __one_for_each_row(records, takes_last) = takes_last ? records.reverse.uniq.reverse : records.uniq

    # For when the store is not as Rails would have it, unless this is rolled back.
    #: () -> void
    def __spoil = @is_spoiled = true

    def __committed
      Coexec.gap("a transaction that goes on after a destroy has failed half way in it") if @is_spoiled
      @outer&.done&.concat(@done)
      return @outer.records.concat(@records) && @outer.hooks.concat(@hooks) if waits?

      __due.each { |record| record.__after_transaction(:commit) unless record.__outdone? }
      @records.each(&:__forget_transaction) unless @records.size == 1
      @hooks.each(&:call)
    end

    # A later object that takes the turn of the one that has created its row counts as created.
    #: () -> Array[Base]
    def __due
      due = @records.select(&:__transaction_event)
      return due if Coexec.surely?(due.size < 2)
      return due.uniq unless Coexec.last_object_commits?

      created = Coexec.rows_of(due.select { |record| record.__transaction_event == :create })
      __one_for_each_row(due, true).each { |record| record.__count_as_created(created) }
    end

    def __rolled_back
      __due.each { |record| record.__after_rollback(@outer) } if Coexec.rollback_callbacks?
      # A savepoint resets only the records that have been through one save or destroy.
      @done.each do |record, event|
        record.__undo(event) if !@outer || Coexec.maybe
        record.__count_as_deleted if @outer && event == :destroy
      end
      @records.each(&:__forget_transaction) unless @outer
    end
  end

  module Transactions
    extend ActiveSupport::Concern

    module ClassMethods
      def transaction(**options, &block) = Transaction.run(**options, &block)
      def current_transaction = Transaction.current || Immediate
      def after_commit(*filters, **options, &block) = __on_transaction(:commit, :after, filters, options, block)

      def before_commit(*filters, **options, &block)
        __on_transaction(:before_commit, :before, filters, options, block)
      end

      def after_save_commit(*filters, **options, &block)
        after_commit(*filters, **options, on: %i[create update], &block)
      end

      %i[create update destroy].each do |event|
        define_method("after_#{event}_commit") do |*filters, **options, &block|
          after_commit(*filters, **options, on: event, &block)
        end
      end

      def after_rollback(*filters, **options, &block)
        Coexec.instance_variable_set(:@rollback_callbacks, true)
        __on_transaction(:rollback, :after, filters, options, block)
      end

      def __on_transaction(event, kind, filters, options, block)
        events = Array(options[:on])
        tests = (events.empty? ? [] : [-> { __has_had?(events) }]) + Array.wrap(options[:if])
        in_order = kind == :after && Coexec.option(:run_after_transaction_callbacks_in_order_defined, since: 71)
        @__waits = true
        earlier = __callbacks_for(event)
        set_callback(event, kind, *filters, **options,
                     if: tests, prepend: in_order || options[:prepend],
                     method_name: "#{kind}_#{event}".sub("before_before", "before"), &block)
        return unless Coexec.surely?(!events.empty? && !events.include?(:destroy))

        @__for_saves = [*Coexec.setting(self, :@__for_saves), *(__callbacks_for(event) - earlier)]
      end

      #: () -> Array[untyped]
      def __waiting_callbacks = %i[commit before_commit rollback].flat_map { |event| __callbacks_for(event) }

      #: () -> bool
      def __waits_for_destroy? = !(__waiting_callbacks - [*Coexec.setting(self, :@__for_saves)]).empty?
    end

    module Immediate
      def self.after_commit = yield
    end

    def transaction(**options, &block) = Transaction.run(**options, &block)

    def touch_later(*names)
      return if no_touching?
      return touch(*names) unless Transaction.current

      stamped = __stamped_by_touch(names)
      stamped.each { |name| Coexec.write_saved(self, name, Coexec.time) if Coexec.kept?(self, name) }
      __enlist(Transaction.current)
      __defer_touch(Transaction.current.outermost, names) unless stamped.empty?
      Coexec.recursive(self, nil) { Coexec.setting(self, :@__touched)&.each { |each| __touch_through(each) } }
      Coexec.setting(self, :@__touched_children)&.each { |each| __touch_child(each) } if Coexec.rails_version >= 71
    end

    # However often a transaction meets an object, that has its callbacks run once.
    #: (Transaction) -> void
    def __enlist(transaction)
      return if !Coexec.setting(self, :@__waits) || @__enlisted_in.equal?(transaction)

      @__enlisted_in = transaction
      transaction.records << self
    end

    #: (Transaction, Array[Symbol | String]) -> void
    def __defer_touch(transaction, names)
      return if names.empty? && @__deferred_in.equal?(transaction)

      @__deferred_in = transaction
      transaction.touched << [self, names]
    end

    # Each list that a loop has filled holds a copy of the record, so this one has to be enlisted too.
    #: (Array[Symbol | String], bool) -> void
    def __touch_late(names, is_a_copy)
      @__enlisted_in = nil if is_a_copy
      Coexec.with_variable(self, :@__is_late, true) { touch(*names) }
    end

    # Runs a block in a transaction that a false result rolls back.
    def __with_status
      Coexec.touch(self)
      status = nil
      Transaction.run do |transaction|
        __enlist(transaction)
        status = yield
        raise Rollback unless status
      end
      status
    end

    # `counts` is whether it gives the record's `after_commit` callbacks their turn.
    def __done(event, counts = true)
      Transaction.current&.done&.push([self, event]) unless event == :touch
      return unless Coexec.setting(self, :@__waits) && counts

      if @__event == :destroy
        @__save_event ||= :update unless event == :destroy
      elsif event == :destroy
        @__save_event = @__event if @__event
        @__event = event
      else
        @__event ||= event == :touch ? :update : event
      end
    end

    # A record forgets what it did in a transaction that has been undone.
    def __undo(event)
      @__row = nil if event == :create
      %i[create update].include?(event) ? Coexec.unsave(self) : @__destroyed = false
    end

    # From Rails 7.1, another `destroy` in the same transaction sends no DELETE.
    #: () -> void
    def __count_as_deleted = (@__counts_as_deleted = true if Coexec.rails_version >= 71)

    # `rows` is nil if they aren't known.
    #: (untyped) -> void
    def __count_as_created(rows)
      return unless @__event == :update

      @__event = :create if rows ? Coexec.some?(Coexec.intersection(rows, __row)) : Coexec.maybe
    end

    def __transaction_event = (@__event unless @__destroyed && @__event != :destroy)

    # A row that stays after a destroy has the callbacks of a save in the same transaction too.
    #: (Array[Symbol]) -> boolish
    def __has_had?(events)
      events.include?(__transaction_event) || (@__event == :destroy && !destroyed? && events.include?(@__save_event))
    end

    def __forget_transaction
      @__save_event = nil if @__save_event
      @__event = @__enlisted_in = nil
    end

    # From Rails 7.1, a later object for its row takes its turn. One that a cascade destroys in bulk is in no list.
    #: () -> boolish
    def __outdone?
      Coexec.last_object_commits? && !self.class.__waits_for_destroy? && persisted? &&
        !Coexec.some?(@__row) && Coexec.maybe
    end

    # A savepoint may have enlisted it again.
    #: (Transaction) -> void
    def __prepare_commit(transaction)
      return if @__prepared_in.equal?(transaction)

      @__prepared_in = transaction
      run_callbacks(:before_commit)
    end

    # What it did before a savepoint may still be committed.
    #: (Transaction?) -> void
    def __after_rollback(outer)
      event = @__event
      __after_transaction(:rollback)
      @__event = event if outer && Coexec.maybe
    end

    def __after_transaction(event)
      Coexec.recursive(self, nil) { run_callbacks(event) } if __transaction_event
      __forget_transaction
    end
  end

  def self.after_all_transactions_commit(&block) = Base.current_transaction.after_commit(&block)
end

module Coexec
  def self.rollback_callbacks? = !!@rollback_callbacks

  #: () -> bool
  def self.last_object_commits?
    @last_object_commits ||= [option_off?(:run_commit_callbacks_on_first_saved_instances_in_transaction, 71)]
    @last_object_commits[0]
  end

  # Whether `return`, `break` or `throw` out of a transaction's block may undo it.
  def self.jumps_roll_back?
    @jumps_roll_back ||= [
      rails_version == 70 || (rails_version == 71 && !option(:commit_transaction_on_non_local_return, since: 71))
    ]
    @jumps_roll_back[0]
  end
end
