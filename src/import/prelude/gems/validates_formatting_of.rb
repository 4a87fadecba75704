# Gems: validates_formatting_of
# Any value may fail any format.
class ActiveRecord::Base
  #: (Symbol, **untyped) -> void
  def self.validates_formatting_of(name, **options)
    validates_with(ActiveModel::Validations::UnknownValidator, **options.slice(:if, :unless, :on), attributes: [name])
  end
end
