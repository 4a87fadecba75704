# Gems: aasm
module AASM
  class InvalidTransition < RuntimeError; end
  class NoDirectAssignmentError < RuntimeError; end
  class UndefinedState < RuntimeError; end
  class UndefinedEvent < UndefinedState; end

  # A state, an event, a transition or a whole machine: options, to which its block adds callbacks.
  class Part
    attr_reader :name, :options

    #: (Symbol?, Hash[Symbol, untyped], ?Proc?) -> void
    def initialize(name, options, block = nil)
      @name = name
      @options = options.dup
      instance_eval(&block) if block
    end

    %i[before after after_commit before_transaction after_transaction ensure error before_success success guard
       on_transition before_all_events after_all_events after_all_transitions after_all_commits before_all_transactions
       after_all_transactions error_on_all_events ensure_on_all_events].each do |kind|
      define_method(kind) { |*given, &block| @options[kind] = [*codes(kind), *block, *given.flatten] }
    end

    #: (*Symbol) -> Array[untyped]
    def codes(*kinds) = kinds.flat_map { |kind| Array.wrap(options[kind]) }

    #: (Array[Symbol], untyped, Array[untyped]) -> Array[untyped]
    def run(kinds, object, arguments) = codes(*kinds).each { |code| call(code, object, arguments) }

    #: (untyped, untyped, Array[untyped]) -> untyped
    def call(code, object, arguments)
      case code
      when Symbol, String then object.send(code, *arguments)
      when Proc then object.instance_exec(*arguments, &code)
      else code.new(object, *arguments).call
      end
    end

    #: () -> String
    def to_s = name.to_s

    inert :display_name, :human_name, :localized_name, :for_select
  end

  class Transition < Part
    #: (String?) -> bool
    def from?(state) = !options[:from] || Array(options[:from]).any? { |from| from.to_s == state }

    # Of an event's three words for a guard, only the first that it has counts.
    #: (Event, untyped, Array[untyped]) -> bool
    def allows?(event, object, arguments)
      shared = event.codes(%i[guard guards if].detect { |word| event.options[word] })
      (shared + codes(:guards, :guard, :if)).all? { |code| call(code, object, arguments) } &&
        (codes(:unless) + event.codes(:unless)).none? { |code| call(code, object, arguments) }
    end

    #: () -> Array[Symbol]
    def targets = Array(options[:to])

    #: (untyped) -> bool
    def to?(state) = (state.is_a?(Symbol) || state.is_a?(String)) && targets.any? { |to| to.to_s == state.to_s }
  end

  class Event < Part
    #: () -> Array[Transition]
    def all_transitions = @all_transitions || []

    #: (?Hash[Symbol, untyped]?) ?{ () -> void } -> Array[Transition]
    def transitions(options = nil, &block)
      options ? @all_transitions = [*all_transitions, Transition.new(nil, options, block)] : all_transitions
    end

    # A first argument may name the state to go to.
    #: (String?, Array[untyped]) -> untyped
    def target(state, arguments)
      first = arguments.first
      first if first && all_transitions.any? { |each| each.from?(state) && each.to?(first) }
    end

    #: (untyped, String?, untyped, Array[untyped]) -> Transition?
    def transition_for(object, state, target, arguments)
      all_transitions.detect do |each|
        next false unless each.from?(state) && (!target || each.to?(target))

        each.allows?(self, object, arguments)
      end
    end
  end

  class Machine < Part
    OPTIONS = %i[column namespace whiny_transitions whiny_persistence create_scopes skip_validation_on_save enum logger
                 use_transactions requires_new_transaction requires_lock timestamps no_direct_assignment].freeze

    attr_reader :owner, :states, :events

    # A subclass starts from a copy of what it inherits.
    #: (Class, Symbol, Machine?) -> void
    def initialize(owner, name, inherited)
      @owner = owner
      @states = inherited ? inherited.states : []
      @events = inherited ? inherited.events : []
      @initial = inherited&.initial_state
      super(name, inherited ? inherited.options : {})
    end

    #: (Hash[Symbol, untyped]) -> void
    def configure(given)
      Coexec.gap("an option of `aasm` that is not known") unless (given.keys - OPTIONS).empty?
      options.update(given)
      owner.define_method("#{column}=") { |_| raise NoDirectAssignmentError } if given[:no_direct_assignment]
    end

    #: () -> String
    def column = (options[:column] || (name == :default ? :aasm_state : name)).to_s

    #: (?Symbol?) -> Symbol
    def attribute_name(given = nil) = given ? options[:column] = given : column.to_sym

    #: () -> untyped
    def namespace = options[:namespace] == true ? name : options[:namespace] || nil

    #: (?untyped) -> untyped
    def initial_state(given = nil) = given ? @initial = given : @initial || states.first&.name

    #: (untyped) -> String
    def first_state(object) = initial_state.then { |own| own.is_a?(Proc) ? own.call(object) : own }.to_s

    #: (untyped) -> String?
    def current(object) = object.aasm_read_state(name)&.to_s

    #: (String?) -> bool
    def state?(state) = states.any? { |each| each.to_s == state }

    #: () -> boolish
    def skips_validation? = @skips_validation || options[:skip_validation_on_save]

    #: (Symbol) -> Event?
    def event_named(own) = events.detect { |each| each.name == own }

    #: (untyped) -> void
    def enter_initial_state(object)
      state = first_state(object)
      run_state(state, %i[before_enter], object, [])
      object.aasm_write_state_without_persistence(state, name)
      run_state(state, %i[after_enter], object, [])
    end

    #: (String?, Array[Symbol], untyped, Array[untyped]) -> void
    def run_state(state, kinds, object, arguments)
      states.each do |each|
        next if each.codes(*kinds).empty? || each.to_s != state

        kinds.each { |kind| catch(:halt_aasm_chain) { each.run([kind], object, arguments) } }
      end
    end

    #: (*Symbol, **untyped) -> void
    def state(*names, **given)
      machine = name
      names.each do |own|
        @states = states.reject { |each| each.name == own } + [Part.new(own, given)]
        @initial = own if given[:initial]
        full = [namespace, own].compact.join("_")
        owner.const_set("STATE_#{full.upcase}", own)
        owner.define_method("#{full}?") { aasm_read_state(machine)&.to_s == own.to_s }
        [full, own.to_s].each { |each| add_scope(each, own.to_s) } if options[:create_scopes] != false
      end
    end

    #: (String, String) -> void
    def add_scope(scope, state)
      pairs = { column => state }
      return if !(owner < ActiveRecord::Base) || owner.singleton_class.method_defined?(scope)

      owner.scope(scope, -> { where(pairs) })
    end

    #: (Symbol, ?Hash[Symbol, untyped]) ?{ () -> void } -> void
    def event(own, given = {}, &block)
      machine = name
      @events = events.reject { |each| each.name == own } + [Event.new(own, given, block)]
      [own, *("#{own}_#{namespace}" if namespace)].each do |method|
        { "may_#{method}?" => :possible?, method => :change, "#{method}!" => :save,
          "#{method}_without_validation!" => :save_without_validation }.each do |full, how|
          owner.define_method(full) do |*arguments, &after|
            Coexec.cases(self) do |one|
              one.__machine(machine) { Firing.new(_1, _1.event_named(own), one, arguments, after).send(how) }
            end
          end
        end
        Coexec.writers(:primitive, :fire!, "#{method}!", "#{method}_without_validation!")
      end
    end

    inert :states_for_select, :human_event_name, :from_states_for_state
  end

  class Firing
    #: (Machine, Event, untyped, Array[untyped], Proc?) -> void
    def initialize(machine, event, object, arguments, after)
      @machine = machine
      @event = event
      @object = object
      @after = after
      @options = machine.options
      @target = event.target(machine.current(object), arguments)
      @arguments = @target ? arguments.drop(1) : arguments
    end

    #: (Part, *Symbol) -> Array[untyped]
    def run(part, *kinds) = part.run(kinds, @object, @arguments)

    #: (String?, *Symbol) -> void
    def run_state(state, *kinds) = @machine.run_state(state, kinds, @object, @arguments)

    #: () -> Transition?
    def transition = @event.transition_for(@object, @machine.current(@object), @target, @arguments)

    #: () -> bool
    def possible? = !!transition

    # That holds for the events that its callbacks fire too, on any object.
    #: () -> untyped
    def save_without_validation = Coexec.with_variable(@machine, :@skips_validation, true) { save }

    #: () -> untyped
    def save
      @saves = true
      return change unless @object.is_a?(ActiveRecord::Base)

      run(@event, :before_transaction) && run(@machine, :before_all_transactions)
      ensuring(:after_transaction, :after_all_transactions) do
        (@options[:use_transactions] == false ? change : change_in_transaction).tap { |done| committed if done }
      end
    end

    # Runs those callbacks of the event and of the machine, however the block ends.
    #: (Symbol, Symbol) { () -> untyped } -> untyped
    def ensuring(own, shared, &block)
      return yield if @event.codes(own).empty? && @machine.codes(shared).empty?

      Coexec.ensuring(block) { run(@event, own) && run(@machine, shared) }
    end

    #: () -> untyped
    def change_in_transaction
      @object.transaction(requires_new: @options[:requires_new_transaction] != false) do
        @object.lock! if @options[:requires_lock]
        change
      end
    end

    # Only with after_commit_everywhere do these wait for a transaction that is round the event's own.
    #: () -> void
    def committed
      return if @event.codes(:after_commit).empty?

      hooks = -> { run(@event, :after_commit) && run(@machine, :after_all_commits) }
      waits = Coexec.gem_version("after_commit_everywhere") || (!Coexec.gem_version("aasm") && Coexec.maybe)
      waits ? ActiveRecord.after_all_transactions_commit(&hooks) : hooks.call
    end

    #: () -> untyped
    def change
      handlers = @event.codes(:error) + @machine.codes(:error_on_all_events)
      ensuring(:ensure, :ensure_on_all_events) { handlers.empty? ? attempt : attempt_with_handlers }
    end

    # A handler's result may say that it has not dealt with the error.
    #: () -> untyped
    def attempt_with_handlers
      attempt
    rescue StandardError => e
      is_handled = [[@event, :error], [@machine, :error_on_all_events]].any? do |part, kind|
        !part.run([kind], @object, [e, *@arguments]).empty? && Coexec.maybe
      end
      raise unless is_handled

      false
    end

    #: () -> untyped
    def attempt
      old = @machine.current(@object)
      raise UndefinedState unless @machine.state?(old)

      run(@machine, :before_all_events) && run(@event, :before)
      chosen = transition
      return refuse(old) unless chosen && leave(old, chosen)

      new = (@target || chosen.targets.first).to_s
      @object.try("#{new}_at=", Coexec.time) if @options[:timestamps]
      run(@machine, :after_all_transitions) && run(chosen, :after, :on_transition)
      run_state(new, :before_enter, :enter)
      finish(old, new, enter(new, chosen))
    end

    # Whether the transition still applies, as a callback may have changed the state.
    #: (String, Transition) -> bool
    def leave(old, chosen)
      return true if @machine.states.all? { |each| each.codes(:before_exit, :exit).empty? }

      from = @machine.current(@object)
      run_state(old, :before_exit, :exit)
      !chosen.options[:from] || @machine.current(@object) == from
    end

    #: (String?) -> false
    def refuse(old)
      @object.try(:aasm_event_failed, @event.name, old&.to_sym)
      @options[:whiny_transitions] != false && raise(InvalidTransition)
    end

    #: (String, Transition) -> bool
    def enter(new, chosen)
      return false if @saves && !@object.aasm_write_state(new, @machine.name)

      @object.aasm_write_state_without_persistence(new, @machine.name)
      @after&.call
      return true unless @saves

      run(@event, :before_success)
      run(chosen, :success) if !chosen.codes(:success).empty? && chosen.to?(@machine.current(@object))
      run(@event, :success)
      true
    end

    #: (String?, String, bool) -> bool
    def finish(old, new, is_entered)
      bound = @event.options[:binding_event]
      @object.send(@saves ? "#{bound}!" : bound) if bound
      return @object.try(:aasm_event_failed, @event.name, old&.to_sym).then { false } unless is_entered

      run_state(old, :after_exit)
      run_state(new, :after_enter)
      run(@event, :after) && run(@machine, :after_all_events)
      @object.try(:aasm_event_fired, @event.name, old&.to_sym, new.to_sym)
      true
    end
  end

  # What `aasm` gives for one object.
  class Instance
    include Coexec::Handle

    #: (Machine, untyped) -> void
    def initialize(machine, object)
      @machine = machine
      @object = object
    end

    #: () -> Symbol?
    def current_state = @machine.current(@object)&.to_sym

    #: (Symbol) -> void
    def current_state=(state)
      @object.aasm_write_state_without_persistence(state, @machine.name)
    end

    #: (untyped, *untyped) ?{ () -> void } -> untyped
    def fire(event, *arguments, &after) = named(event) { |own| @object.send(own, *arguments, &after) }

    #: (untyped, *untyped) ?{ () -> void } -> untyped
    def fire!(event, *arguments, &after) = named(event) { |own| @object.send("#{own}!", *arguments, &after) }

    #: (untyped) { (Symbol) -> untyped } -> untyped
    def named(event, &block)
      Coexec.cases(event) do |given|
        raise UndefinedEvent if !Coexec.known?(given) && Coexec.maybe

        Coexec.cases(Coexec.known?(given) ? given : Coexec.any_of(@machine.events.map(&:name)), &block)
      end
    end

    inert :from_state, :to_state, :current_event, :states, :events, :human_state, :permitted_transitions
    inert :may_fire_event?, gives: :maybe
  end

  module ClassMethods
    #: (*Symbol, **untyped) ?{ () -> void } -> Machine
    def aasm(*given, **options, &block)
      name = given.first&.to_sym || :default
      machine = Coexec.setting(self, "@__aasm_#{name}")
      return machine if machine && !block && options.empty?

      @__aasm_names = [*Coexec.setting(self, :@__aasm_names), name] unless machine
      machine = instance_variable_set("@__aasm_#{name}", Machine.new(self, name, machine)) if machine&.owner != self
      machine.configure(options)
      machine.instance_eval(&block) if block
      machine
    end

    #: (?Symbol?) -> Symbol
    def aasm_column(name = nil) = aasm.attribute_name(name)
  end

  # A row that is loaded with no state enters the first one too.
  #: (Class) -> void
  def self.included(base)
    base.extend(ClassMethods)
    return unless base < ActiveRecord::Base

    base.after_initialize { __each_machine { |own| own.enter_initial_state(self) if send(own.column).blank? } }
    base.validate { __each_machine { |own| errors.add if __aasm_invalid?(own) } }
  end

  #: () { (Machine) -> void } -> void
  def __each_machine(&block) = Coexec.setting(self, :@__aasm_names)&.each { |name| __machine(name, &block) }

  #: (?Symbol) -> Instance
  def aasm(name = :default) = __machine(name) { |machine| Instance.new(machine, self) }

  #: (Symbol) { (Machine) -> untyped } -> untyped
  def __machine(name, &block) = Coexec.cases(Coexec.setting(self, "@__aasm_#{name}"), &block)

  #: (?Symbol) -> untyped
  def aasm_read_state(name = :default)
    __machine(name) do |machine|
      next send(machine.column).presence || (machine.first_state(self) if new_record?) if is_a?(ActiveRecord::Base)

      machine.enter_initial_state(self) unless instance_variable_get("@__state_#{name}")
      instance_variable_get("@__state_#{name}")
    end
  end

  #: (untyped, ?Symbol) -> void
  def aasm_write_state_without_persistence(state, name = :default)
    return instance_variable_set("@__state_#{name}", state) unless is_a?(ActiveRecord::Base)

    __machine(name) { |machine| self[machine.column] = state.to_s }
  end

  #: (untyped, ?Symbol) -> bool
  def aasm_write_state(state, name = :default)
    return aasm_write_state_without_persistence(state, name).then { true } unless is_a?(ActiveRecord::Base)

    __machine(name) { |machine| __aasm_save(state.to_s, machine, machine.skips_validation?) }
  end

  # To skip validation is to skip the callbacks too, and to write no other column.
  #: (String, Machine, boolish) -> bool
  def __aasm_save(state, machine, skips)
    old = self[machine.column]
    self[machine.column] = state
    return true if skips ? self.class.unscoped.__by_id(id).update_all(machine.column => state) > 0 : save

    self[machine.column] = old
    machine.options[:whiny_persistence] ? raise(ActiveRecord::RecordInvalid.new(self)) : false
  end

  #: (Machine) -> boolish
  def __aasm_invalid?(machine)
    state = machine.current(self)
    state && !machine.skips_validation? && !machine.state?(state)
  end
end
