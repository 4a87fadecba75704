# Gems: rails-observers
class ActiveRecord::Observer
  EVENTS = %i[before_validation after_validation before_save around_save after_save before_create around_create
              after_create before_update around_update after_update before_destroy around_destroy after_destroy
              after_initialize after_find after_touch after_commit after_rollback].freeze

  class << self
    #: (*untyped) -> void
    def observe(*models) = define_singleton_method(:observed_classes) { models.flatten }

    #: () -> Array[untyped]
    def observed_classes = [observed_class].compact

    #: () -> Class?
    def observed_class = Object.__constant(name.delete_suffix("Observer"))

    #: () -> ActiveRecord::Observer
    def instance = @instance ||= new

    # Its methods run after the model's own callbacks. If the list of observers is not known, it may be in it.
    #: () -> void
    def __attach
      listed = Array.wrap(Coexec.option(:observers) || Coexec.unknown).flatten
      is_known = listed.__known? && listed.all? { |each| Coexec.known?(each) }
      return if is_known && listed.none? { |each| each.to_s.camelize == name }

      observed_classes.each { |model| __watch(model.to_s.camelize.constantize, is_known) }
    end

    #: (Class, bool) -> void
    def __watch(model, is_certain)
      observer = instance
      EVENTS.select { |event| method_defined?(event) }.each do |event|
        model.send(event) do |_record, inner|
          is_active = is_certain || Coexec.maybe
          is_active ? observer.send(event, self, &inner) : inner&.call
        end
      end
    end
  end

  Coexec.once_loaded { Coexec.each_alone(Coexec.own(self), &:__attach) }
end

class ActiveRecord::Base
  #: (untyped) -> void
  def self.observers=(all)
    Coexec.options["observers"] = all
  end
end
