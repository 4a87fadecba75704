# Gems: delayed_job delayed_job_active_record
module Delayed
  # Any call of it is a job.
  class Proxy
    def initialize(target)
      @target = target
    end

    def method_missing(name, *arguments)
      Coexec.cases(@target.is_a?(Module) ? @target : Coexec.classes(@target).first) do |owner|
        Coexec.defer("#{owner.name}#{@target.is_a?(Module) ? '.' : '#'}#{name}", @target, name, arguments)
      end
    end
  end

  Coexec.gem_model("Delayed::Job", "delayed_jobs") do
    def self.enqueue(job, *) = Proxy.new(job).perform
  end
end

class Object
  def delay(*) = Delayed::Proxy.new(self)
end

class Module
  def handle_asynchronously(name, **)
    alias_method "#{name}_without_delay", name
    define_method(name) { |*arguments| delay.send("#{name}_without_delay", *arguments) }
  end
end
