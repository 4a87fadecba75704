# Gems: strip_attributes
# Before validation a string is stripped, and one that is left blank becomes NULL. Stored ones are taken to be stripped.
class ActiveRecord::Base
  #: (?only: untyped, ?except: untyped, **untyped) -> void
  def self.strip_attributes(only: nil, except: nil, **options)
    wanted, spared = [only, except].map { |names| names && Array(names).map(&:to_s) }
    before_validation(**options.slice(:if, :unless)) do
      ((wanted || __kept_columns) - (spared || [])).each { |name| __strip(name, options) }
    end
  end

  #: (String, Hash[Symbol, untyped]) -> void
  def __strip(name, options)
    return if Coexec.key?(self, name) || self.class.defined_enums.key?(name) || name.end_with?("_type")

    value = self[name]
    return unless value.is_a?(String) && (attribute_changed?(name) || value.blank? || options[:regex])

    value = options[:regex] ? Coexec.string : value.strip
    self[name] = options[:allow_empty] ? value : value.presence
  end
end
