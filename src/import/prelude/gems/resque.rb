# Gems: resque resque-scheduler
module Resque
  extend Coexec::Quiet

  class << self
    #: (Module, *untyped) -> bool
    def enqueue(job, *arguments)
      Coexec.cases(job) do |own|
        next Coexec.gap("a job whose class is not known") if Coexec.data?(own)

        own = own.constantize if own.is_a?(String)
        Coexec.gap("a hook of a job's queue") unless __hooks(own, /\A(before|after)_(enqueue|schedule)/).empty?
        Coexec.defer("#{own.name}.perform", self, :__perform, [own, *__as_json(arguments)])
      end
      true
    end

    %i[enqueue_to enqueue_in enqueue_at].each do |name|
      define_method(name) { |_first, job, *arguments| enqueue(job, *arguments) }
    end

    %i[enqueue_in_with_queue enqueue_at_with_queue].each do |name|
      define_method(name) { |_queue, _time, job, *arguments| enqueue(job, *arguments) }
    end

    # A hook is any of a job's methods whose name begins so.
    #: (Module, Regexp) -> Array[Symbol]
    def __hooks(job, pattern)
      owners = job.singleton_class.ancestors.reject(&:__prelude?)
      owners.flat_map { |each| each.instance_methods(false) }.select { |name| name.match?(pattern) }.uniq
    end

    #: (Module, *untyped) -> void
    def __perform(job, *arguments)
      Coexec.note_gaps(job)
      before, after = [/\Abefore_perform/, /\Aafter_perform/].map { |pattern| __hooks(job, pattern) }
      is_followed = __hooks(job, /\A(around_perform|on_failure)/).empty? && before.size < 2 && after.size < 2
      Coexec.gap("a job's hooks") unless is_followed
      [*before, :perform, *after].each { |name| job.send(name, *arguments) }
    end

    # Arguments go through the queue as JSON, so symbols come out as strings.
    #: (untyped) -> untyped
    def __as_json(value)
      Coexec.cases(value) do |own|
        next own if Coexec.data?(own)
        next own.to_h { |key, inner| [key.to_s, __as_json(inner)] } if own.is_a?(Hash)
        next own.map { |each| __as_json(each) } if own.is_a?(Array)

        own.is_a?(Symbol) ? own.to_s : own
      end
    end
  end

  # A schedule may run a job that nothing here enqueues.
  Coexec.lists_entries do
    Coexec.own(Object).each do |job|
      has_queue = job.instance_variable_defined?(:@queue) || Coexec.overrides?(job.singleton_class, :queue)
      next unless has_queue && Coexec.overrides?(job.singleton_class, :perform)

      count = Coexec.required_arguments(job.singleton_class, :perform)
      Coexec.entry(:job, "#{job.name}.perform", Coexec.line(job), []) do
        __perform(job, *Array.new(count) { Coexec.unknown })
      end
    end
  end
end
