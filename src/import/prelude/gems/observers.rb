# Gems: rails-observers
class ActiveRecord::Observer
  EVENTS = %w[validation save create update destroy].flat_map { |event| ["before_#{event}", "after_#{event}"] } +
           %w[around_save around_create around_update around_destroy after_initialize after_find after_touch after_commit after_rollback]

  class << self
    def observe(*models) = @models = models.flatten
    def instance = @instance ||= new

    # Its methods run after the model's own callbacks, if the configuration names it.
    def __attach
      listed = Array(Coexec.option(:observers)).map { |each| each.to_s.camelize }
      return unless listed.include?(name)

      observer = instance
      (@models || [name.delete_suffix("Observer")]).each do |model|
        EVENTS.select { |event| method_defined?(event) }.each { |event| model.to_s.camelize.constantize.send(event, observer) }
      end
    end
  end

  Coexec.once_loaded { descendants.each(&:__attach) }
end
