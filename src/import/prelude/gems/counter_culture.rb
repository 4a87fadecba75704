# Gems: counter_culture
# Counts are not followed: any parent's counter may change, with no callback. It matters only where a rule is about it.
class ActiveRecord::Base
  class << self
    #: (Symbol | Array[Symbol], **untyped) -> void
    def counter_culture(path, **options)
      Coexec.gap("`with_papertrail`, which saves the parent") if options[:with_papertrail]
      column = options[:column_name] || "#{name.demodulize.tableize}_count"
      %i[save destroy].each do |event|
        set_callback(event, :after, prepend: true) { __change_counter(Array(path), column) }
      end
    end

    #: () { () -> untyped } -> untyped
    def skip_counter_culture_updates = yield
  end

  #: (Array[Symbol], untyped) -> void
  def __change_counter(path, column)
    reflections = path.inject([]) do |all, name|
      all + [(all.empty? ? Coexec.classes(self).first : all.last&.klass)&.reflect_on_association(name)]
    end
    models = reflections.last && !reflections.last.polymorphic? ? [reflections.last.klass] : Coexec.models
    Coexec.cases(column.is_a?(Proc) ? column.call(self) : column) do |name|
      next if name.nil?
      next Coexec.gap_in("a counter whose name is computed", *models) unless Coexec.known?(name)

      models.each { |model| model.unscoped.having.update_counters(name => 1) if Coexec.kept?(model, name.to_s) }
    end
  end
end
