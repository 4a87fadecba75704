# Gems: nilify_blanks
# A blank string becomes NULL. The gem's callback follows those that the model declares.
class ActiveRecord::Base
  #: (?Hash[Symbol, untyped]) -> void
  def self.nilify_blanks(options = {})
    @__nilified = options
  end

  #: (Hash[Symbol, untyped]) -> Array[String]
  def self.__nilified(options)
    types = Array(options[:types] || %i[string text citext]).map(&:to_sym)
    fitting = columns.select { |each| types.include?(each.type) && (each.null || options[:nullables_only] == false) }
    Array(options[:only] || fitting.map(&:name)).map(&:to_s) - Array(options[:except]).map(&:to_s)
  end

  #: (Array[String]) -> void
  def __nilify(names)
    (names & __kept_columns).each do |name|
      value = self[name]
      self[name] = nil if value.is_a?(String) && value.blank?
    end
  end
end

Coexec.once_loaded do
  Coexec.models.each do |model|
    next unless (options = Coexec.setting(model, :@__nilified))

    names = model.__nilified(options)
    model.send("before_#{options[:before] || :validation}") { __nilify(names) }
  end
end
