# Gems: aasm
module AASM
  class InvalidTransition < RuntimeError; end

  # A state, an event, a transition or a whole machine: options, to which its block adds callbacks.
  class Part
    attr_reader :name, :options

    def initialize(name, options, block = nil)
      @name = name
      @options = options.dup
      instance_eval(&block) if block
    end

    %i[before after after_commit before_transaction after_transaction ensure error before_success success guard
       before_all_events after_all_events after_all_transitions after_all_commits before_all_transactions
       after_all_transactions error_on_all_events ensure_on_all_events].each do |kind|
      define_method(kind) { |*given, &block| @options[kind] = [*@options[kind], *given, *block] }
    end

    def run(kinds, object, arguments) = kinds.flat_map { |kind| Array(options[kind]) }.map { |code| call(code, object, arguments) }

    def call(code, object, arguments)
      case code
      when Symbol, String then object.send(code, *arguments)
      when Proc then object.instance_exec(*arguments, &code)
      else code.new(object, *arguments).call
      end
    end

    def allows?(object, arguments) = run(%i[guard guards if], object, arguments).all? && run(%i[unless], object, arguments).none?
  end

  class Event < Part
    def all_transitions = @all_transitions ||= []
    def transitions(options, &block) = all_transitions << Part.new(nil, options, block)

    def transition_for(object, state, arguments)
      all_transitions.detect do |each|
        (!each.options[:from] || Array(each.options[:from]).any? { |from| from.to_s == state }) &&
          allows?(object, arguments) && each.allows?(object, arguments)
      end
    end
  end

  class Machine < Part
    attr_reader :states, :events

    def initialize(owner, name, options)
      @owner = owner
      @states = []
      @events = []
      super(name, options)
    end

    def column = (options[:column] || (name == :default ? :aasm_state : name)).to_s
    def initial_state(given = nil) = given ? @initial = given : @initial || states.first&.name
    def current(object) = object.send(column).presence&.to_s || (first_state(object) unless object.try(:persisted?))
    def first_state(object) = initial_state.then { |own| own.is_a?(Proc) ? own.call(object) : own }.to_s

    def state(*names, **given)
      machine = self
      names.each do |own|
        states << Part.new(own, given)
        @initial = own if given[:initial]
        @owner.const_set("STATE_#{own.upcase}", own)
        @owner.define_method("#{options[:namespace] ? "#{name}_" : ''}#{own}?") { machine.current(self) == own.to_s }
        @owner.scope(own, -> { where(machine.column => own.to_s) }) if @owner < ActiveRecord::Base && !@owner.singleton_class.method_defined?(own)
      end
    end

    def event(own, given = {}, &block)
      machine = self
      event = events.push(Event.new(own, given, block)).last
      own = "#{own}_#{name}" if options[:namespace]
      @owner.define_method("may_#{own}?") { |*arguments| !!event.transition_for(self, machine.current(self), arguments) }
      @owner.define_method(own) { |*arguments, &after| Firing.new(machine, event, self, arguments, after).change(false) }
      @owner.define_method("#{own}!") { |*arguments, &after| Firing.new(machine, event, self, arguments, after).save }
      @owner.define_method("#{own}_without_validation!") { |*arguments| Firing.new(machine, event, self, arguments, nil).save(false) }
      Coexec.writers(:primitive, "#{own}!")
    end
  end

  class Firing
    def initialize(machine, event, object, arguments, after)
      @machine = machine
      @event = event
      @object = object
      @arguments = arguments
      @after = after
      @options = machine.options
    end

    def run(part, *kinds) = part.run(kinds, @object, @arguments)
    def run_state(name, *kinds) = @machine.states.each { |each| run(each, *kinds) if kinds.any? { |kind| each.options[kind] } && each.name.to_s == name }

    def save(validates = !@options[:skip_validation_on_save])
      return change(false) unless @object.is_a?(ActiveRecord::Base)

      @validates = validates
      run(@event, :before_transaction) && run(@machine, :before_all_transactions)
      changed = @options[:use_transactions] == false ? change(true) : change_in_transaction
      ActiveRecord.after_all_transactions_commit { run(@event, :after_commit) && run(@machine, :after_all_commits) } if changed
      run(@event, :after_transaction) && run(@machine, :after_all_transactions)
      changed
    end

    def change_in_transaction
      @object.transaction(requires_new: @options[:requires_new_transaction] != false) do
        @object.lock! if @options[:requires_lock]
        change(true)
      end
    end

    def change(saves)
      has_handlers = %i[error ensure error_on_all_events ensure_on_all_events].any? { |kind| @event.options[kind] || @machine.options[kind] }
      has_handlers ? attempt_with_handlers(saves) : attempt(saves)
    end

    def attempt_with_handlers(saves)
      attempt(saves)
    rescue StandardError => e
      raise if (@event.run(%i[error], @object, [e]) + @machine.run(%i[error_on_all_events], @object, [e])).empty? || Coexec.maybe

      false
    ensure
      run(@event, :ensure) && run(@machine, :ensure_on_all_events)
    end

    def attempt(saves)
      old = @machine.current(@object)
      run(@machine, :before_all_events) && run(@event, :before)
      transition = @event.transition_for(@object, old, @arguments)
      return @options[:whiny_transitions] != false && raise(InvalidTransition) unless transition

      new = Coexec.any_of(Array(transition.options[:to])).to_s
      run_state(old, :before_exit, :exit) && run(@machine, :after_all_transitions) && run(transition, :after)
      run_state(new, :before_enter, :enter)
      return false unless saves ? store(old, new) : assign(new)

      @after&.call
      run(@event, :before_success) && run(transition, :success) && run(@event, :success) if saves
      run_state(old, :after_exit) && run_state(new, :after_enter) && run(@event, :after) && run(@machine, :after_all_events)
      true
    end

    def assign(state)
      @object.send("#{state}_at=", Coexec.time) if @options[:timestamps] && @object.respond_to?("#{state}_at=")
      @object.is_a?(ActiveRecord::Base) ? @object[@machine.column] = state : @object.send("#{@machine.column}=", state)
      true
    end

    def store(old, new)
      assign(new)
      return true if @validates ? @object.save : @object.class.unscoped.where(id: @object.id).update_all(@machine.column => new) > 0

      @object[@machine.column] = old
      @options[:whiny_persistence] ? raise(ActiveRecord::RecordInvalid.new(@object)) : false
    end
  end

  class Instance
    def initialize(machine, object)
      @machine = machine
      @object = object
    end

    def current_state = @machine.current(@object)&.to_sym
    def fire(event, *arguments) = named(event) { |own| @object.send(own, *arguments) }
    def fire!(event, *arguments) = named(event) { |own| @object.send("#{own}!", *arguments) }
    def named(event, &block) = Coexec.cases(Coexec.known?(event) ? event : Coexec.any_of(@machine.events.map(&:name)), &block)

    inert :from_state, :to_state, :current_event, :states, :events, :human_state, :permitted_transitions, :may_fire_event?
  end

  module ClassMethods
    def aasm(*given, **options, &block)
      name = given.first || :default
      known = Coexec.setting(self, "@__aasm_#{name}")
      return known if known && !block

      machine = instance_variable_set("@__aasm_#{name}", Machine.new(self, name, options))
      machine.instance_eval(&block) if block
      after_initialize { self[machine.column] = machine.first_state(self) if new_record? && self[machine.column].blank? } if self < ActiveRecord::Base
      machine
    end

    def aasm_initial_state(state) = aasm.initial_state(state)
  end

  def self.included(base) = base.extend(ClassMethods)
  def aasm(name = :default) = Instance.new(Coexec.setting(self, "@__aasm_#{name}"), self)
end
