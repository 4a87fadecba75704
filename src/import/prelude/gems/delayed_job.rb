# Gems: delayed_job delayed_job_active_record
module Delayed
  # Any call of it is a job.
  class Proxy
    #: (untyped) -> void
    def initialize(target)
      @target = target
    end

    #: (Symbol, *untyped) -> untyped
    def method_missing(name, *arguments) = Delayed.defer(@target, name, arguments, :call)
  end

  class << self
    # A plain object goes through the queue as its class and its instance variables.
    #: (untyped, Symbol, Array[untyped], Symbol) -> untyped
    def defer(target, name, arguments, runner)
      Coexec.cases(target) do |own|
        next Coexec.gap("a job whose class is not known") if Coexec.data?(own) || own.is_a?(Enumerable)
        next Coexec.defer("#{own.name}.#{name}", self, runner, [own, nil, name, arguments]) if own.is_a?(Module)

        kept = dump(own) unless own.is_a?(ActiveRecord::Base)
        owner = Coexec.classes(own).first
        Coexec.defer("#{owner.name}##{name}", self, runner, [kept ? owner : own, kept, name, arguments])
      end
      Coexec.apart
    end

    #: (untyped) -> Hash[Symbol, untyped]
    def dump(object) = object.instance_variables.to_h { |slot| [slot, object.instance_variable_get(slot)] }

    #: (untyped, Hash[Symbol, untyped]?) -> untyped
    def load(target, kept)
      kept ? target.allocate.tap { |made| kept.each { |slot, value| made.instance_variable_set(slot, value) } } : target
    end

    #: (untyped, Hash[Symbol, untyped]?, Symbol, Array[untyped]) -> void
    def call(target, kept, name, arguments)
      result = load(target, kept).send(name, *arguments)
      result.deliver_now if result.is_a?(ActionMailer::Delivery) && !Coexec.data?(result)
    end

    # A job of the application's own making may have hooks.
    #: (untyped, Hash[Symbol, untyped]?, *untyped) -> void
    def perform(target, kept, *)
      job = load(target, kept)
      attempt = proc do
        job.try(:before, Coexec.apart)
        job.perform
        job.try(:success, Coexec.apart)
      rescue StandardError => e
        job.try(:error, Coexec.apart, e)
        job.try(:failure, Coexec.apart) if Coexec.maybe
      end
      job.respond_to?(:after) ? Coexec.ensuring(attempt) { job.after(Coexec.apart) } : attempt.call
    end
  end

  Coexec.gem_model("Delayed::Job", "delayed_jobs")

  #: (untyped, *untyped) -> untyped
  def Job.enqueue(given, *)
    job = given.is_a?(Hash) && !Coexec.data?(given) ? given[:payload_object] : given
    job.try(:enqueue, Coexec.apart)
    Delayed.defer(job, :perform, [], :perform)
  end
end

class Object
  #: (*untyped) -> Delayed::Proxy
  def delay(*) = Delayed::Proxy.new(self)

  #: (Symbol, *untyped) -> untyped
  def send_later(name, *arguments) = Delayed.defer(self, name, arguments, :call)
end

class Module
  #: (Symbol, **untyped) -> void
  def handle_asynchronously(name, **)
    stem = name.to_s.delete_suffix("!").delete_suffix("?")
    direct = :"#{stem}_without_delay#{name.to_s.delete_prefix(stem)}"
    alias_method direct, name
    define_method(name) { |*arguments| send_later(direct, *arguments) }
  end
end
