# Gems: state_machines state_machines-activerecord state_machine
module StateMachines
  class Error < StandardError; end
  class InvalidTransition < Error; end

  # All states or events, but for some.
  class Others
    attr_reader :names

    #: (Array[Symbol]) -> void
    def initialize(names)
      @names = names
    end

    #: (untyped) -> Others
    def -(other) = Others.new(names + Array(other))
  end

  # Pairs of the states that it may go from and to, with the events and the conditions that it needs.
  class Branch
    KEYS = %i[from to on except_from except_to except_on if unless do].freeze
    OTHER_KEYS = /\A(if_|unless_|bind_to_object|terminator)/

    #: (Hash[untyped, untyped]) -> void
    def initialize(options)
      @options = options
      @pairs = options.reject { |key, _| KEYS.include?(key) }.to_a
      @pairs = [[side(:from), side(:to)]] if @pairs.empty?
      is_known = @pairs.none? { |from, _| from.is_a?(Symbol) && from.match?(OTHER_KEYS) }
      Coexec.gap("an option of a state machine that is not followed") unless is_known
    end

    #: (Symbol) -> untyped
    def side(key) = @options.fetch(key) { Others.new(Array(@options[:"except_#{key}"])) }

    #: () -> Array[Symbol]
    def states = @pairs.flatten.flat_map { |each| each.is_a?(Others) ? each.names : [each] } - [:__same]

    #: (untyped, Symbol?) -> bool
    def has?(wanted, name)
      wanted.is_a?(Others) ? !wanted.names.include?(name) : [wanted].flatten.include?(name)
    end

    #: (untyped) -> bool
    def allows?(object)
      Array.wrap(@options[:if]).all? { |code| StateMachines.run(code, object) } &&
        Array.wrap(@options[:unless]).none? { |code| StateMachines.run(code, object) }
    end

    #: (untyped, Symbol, Symbol?) -> Transition?
    def transition(object, event, from)
      pair = @pairs.detect { |sources, _| has?(sources, from) } if has?(side(:on), event)
      return unless pair && allows?(object)

      to = Coexec.cases(pair[1]) { |own| own == :__same || own.is_a?(Others) ? from : [own].flatten.first }
      Transition.new(object, event, from, to)
    end

    #: (Transition) -> bool
    def covers?(transition)
      from, to = transition.from_name, transition.to_name
      has?(side(:on), transition.event) && allows?(transition.object) &&
        @pairs.any? { |sources, targets| has?(sources, from) && (targets == :__same ? from == to : has?(targets, to)) }
    end
  end

  class Transition
    attr_reader :object, :event, :from_name, :to_name
    attr_accessor :args

    #: (untyped, Symbol, Symbol?, Symbol?) -> void
    def initialize(object, event, from, to)
      @object = object
      @event = event
      @from_name = from
      @to_name = to
    end

    #: () -> String?
    def from = from_name&.to_s

    #: () -> String?
    def to = to_name&.to_s

    #: () -> bool
    def loopback? = from_name == to_name
  end

  #: (untyped, untyped, *untyped) ?{ () -> void } -> untyped
  def self.run(code, object, *arguments, &inner)
    return object.send(code, *arguments, &inner) if code.is_a?(Symbol)
    return Coexec.gap("code in a string") unless code.is_a?(Proc)

    inner && code.arity == 2 ? code.call(object, inner) : code.call(object, *arguments, *inner)
  end

  class Machine
    include Coexec::Handle

    OPTIONS = %i[initial attribute namespace use_transactions action].freeze

    attr_reader :owner, :names, :branches, :callbacks, :options

    # A subclass starts from a copy of what it inherits.
    #: (Class, Symbol, Machine?) -> void
    def initialize(owner, name, inherited)
      @owner = owner
      @name = name
      @names, @branches, @callbacks = %i[names branches callbacks].map { |part| inherited&.send(part) || [] }
      @options = inherited&.options || {}
      @holder = Coexec.own_module
      owner.include(@holder)
    end

    #: (Hash[Symbol, untyped]) -> void
    def configure(given)
      Coexec.gap("an option of `state_machine` that is not followed") unless (given.keys - OPTIONS).empty?
      @options = options.merge(given)
      state(given[:initial]) if given[:initial].is_a?(Symbol)
    end

    #: () -> Symbol
    def column = options[:attribute] || @name

    #: () -> Others
    def all = Others.new([])
    alias any all

    #: () -> Symbol
    def same = :__same

    #: (*Symbol?, **untyped) ?{ () -> void } -> void
    def state(*given, **extra, &block)
      Coexec.gap("a state with a block or a value of its own") if block || !extra.except(:human_name).empty?
      machine = self
      (given.flatten - names).compact.each do |own|
        @holder.define_method("#{[options[:namespace], own].compact.join('_')}?") { send(machine.column) == own.to_s }
      end
      @names = names | given.flatten
    end
    alias other_states state

    #: (*Symbol, **untyped) ?{ () -> void } -> void
    def event(*events, **, &block)
      events.flatten.each do |own|
        @event = own
        add_event(own)
        instance_eval(&block) if block
      end
      @event = nil
    end
    alias on event

    #: (Hash[untyped, untyped]) -> void
    def transition(given)
      Array(given[:on]).each { |own| add_event(own) }
      @branches += [branch(@event ? given.merge(on: @event) : given)]
    end

    { before: :before_transition, after: :after_transition, around: :around_transition,
      failure: :after_failure }.each do |kind, macro|
      define_method(macro) do |*given, &block|
        own = given.extract_options!
        @callbacks += [*given, *own[:do], *block].map { |code| [kind, branch(own), code] }
      end
    end

    #: (Hash[untyped, untyped]) -> Branch
    def branch(given) = Branch.new(given).tap { |made| state(*made.states) }

    #: (Symbol) -> void
    def add_event(event)
      name = @name
      full = [event, options[:namespace]].compact.join("_")
      @holder.define_method("can_#{full}?") { |*| __state_machine(name) { |own| !!own.transition_for(self, event) } }
      @holder.define_method(full) { |*arguments| __state_machine(name) { |own| own.fire(self, event, arguments) } }
      @holder.define_method("#{full}!") { |*arguments| send(full, *arguments) || raise(InvalidTransition) }
      Coexec.writers(:primitive, "#{full}!")
    end

    #: (untyped) -> Symbol?
    def current(object)
      value = object.send(column)
      names.compact.detect { |each| value == each.to_s } || (raise ArgumentError unless value.nil?)
    end

    #: (untyped, Symbol) -> Transition?
    def transition_for(object, event, from = current(object))
      found = nil
      branches.each { |each| found ||= each.transition(object, event, from) }
      found
    end

    #: (untyped, Symbol, Array[untyped]) -> bool
    def fire(object, event, arguments)
      from = current(object)
      transition = transition_for(object, event, from)
      return refuse(Transition.new(object, event, from, from)) unless transition

      saves = [true, false].include?(arguments.last) ? arguments.pop : true
      transition.args = arguments
      return perform(transition, saves) if options[:use_transactions] == false

      !!object.transaction { perform(transition, saves) || raise(ActiveRecord::Rollback) }
    end

    #: (Transition) -> false
    def refuse(transition)
      transition.object.errors.add
      run_all(:failure, transition)
      false
    end

    #: (Transition, bool) -> bool
    def perform(transition, saves)
      is_done = false
      catch(:halt) do
        run_before(callbacks.select { |kind, _| %i[before around].include?(kind) }, transition) do
          transition.object.send("#{column}=", transition.to)
          action = options.fetch(:action, :save)
          (is_done = !saves || !action || !!transition.object.send(action)) || throw(:halt)
        end
      end
      run_all(is_done ? :after : :failure, transition)
      transition.object.send("#{column}=", transition.from) unless is_done
      is_done
    end

    #: (Array[untyped], Transition) { () -> void } -> void
    def run_before(all, transition, &action)
      return action.call if all.empty?

      kind, branch, code = all.first
      rest = -> { run_before(all.drop(1), transition, &action) }
      is_due = branch.covers?(transition)
      return is_due ? StateMachines.run(code, transition.object, transition, &rest) : rest.call if kind == :around

      throw :halt if is_due && StateMachines.run(code, transition.object, transition) == false
      rest.call
    end

    # In some versions, a callback that gives false stops the rest.
    #: (Symbol, Transition) -> void
    def run_all(wanted, transition)
      catch(:halt) do
        callbacks.each do |kind, branch, code|
          next unless kind == wanted && branch.covers?(transition)

          throw :halt if StateMachines.run(code, transition.object, transition) == false && Coexec.maybe
        end
      end
    end

    #: (untyped) -> void
    def start(object)
      initial = options[:initial].is_a?(Proc) ? options[:initial].call(object) : options[:initial]
      is_unset = object[column].nil? || (!object.attribute_changed?(column) && Coexec.maybe)
      object[column] = initial.to_s if initial && is_unset
    end

    #: (untyped) -> bool
    def valid?(object)
      value = object.send(column)
      value.nil? ? Coexec.maybe : names.any? { |each| value == each.to_s }
    end

    inert :states, :events
  end
end

class Module
  #: (*untyped) -> untyped
  def state_machine(*) = Coexec.gap("a state machine of a class that is not a model")
end

class ActiveRecord::Base
  class << self
    #: (*Symbol, **untyped) ?{ () -> void } -> StateMachines::Machine
    def state_machine(*given, **options, &block)
      name = given.first || :state
      machine = Coexec.setting(self, "@__machine_#{name}")
      return machine if machine && !block && options.empty?

      __add_state_machine(name) unless machine
      machine = StateMachines::Machine.new(self, name, machine) if machine&.owner != self
      instance_variable_set("@__machine_#{name}", machine).configure(options)
      machine.instance_eval(&block) if block
      machine
    end

    #: (Symbol) -> void
    def __add_state_machine(name)
      after_initialize { __state_machine(name) { |machine| machine.start(self) } if new_record? }
      validate { __state_machine(name) { |machine| errors.add unless machine.valid?(self) } }
      define_method("#{name}_name") { __state_machine(name) { |machine| machine.current(self) } }
      define_method("#{name}_event=") { |_event| Coexec.gap("an event that waits for a save") }
      inert "human_#{name}_name", "#{name}_events"
      [name, name.to_s.pluralize].each do |own|
        pairs = ->(model, states) { { model.state_machine(name).column => states.flatten.map(&:to_s) } }
        scope "with_#{own}", ->(*states) { Coexec.data?(states[0]) ? having : where(pairs.call(klass, states)) }
        scope "without_#{own}", ->(*states) { Coexec.data?(states[0]) ? having : where.not(pairs.call(klass, states)) }
      end
    end
  end

  #: (Symbol) { (StateMachines::Machine) -> untyped } -> untyped
  def __state_machine(name, &block) = Coexec.cases(Coexec.setting(self, "@__machine_#{name}"), &block)
end
