# Gems: filterrific
# A filtered list has any of the rows. The scopes that it names only supply conditions.
class ActiveRecord::Base
  #: (*untyped) -> void
  def self.filterrific(*) = scope(:filterrific_find, ->(*) { having.left_joins })
end

module Coexec
  class Filters
    include Quiet
    include Sealed

    #: (ActiveRecord::Relation) -> void
    def initialize(records)
      @records = records
    end

    #: () -> ActiveRecord::Relation
    def find = @records
  end
end

class ActionController::Metal
  #: (untyped, *untyped) -> Coexec::Filters
  def initialize_filterrific(all, *) = Coexec::Filters.new(all.all.having.left_joins)
end
