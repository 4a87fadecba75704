# Gems: filterrific
# A filtered list has any of the rows. Each filter may be called, for what else it does.
class ActiveRecord::Base
  #: (Hash[Symbol | String, untyped]) -> void
  def self.filterrific(options)
    filters = options[:available_filters] || options["available_filters"]
    scope :filterrific_find, lambda { |*|
      filters.each { |name| send(name, Coexec.unknown) if Coexec.maybe }
      having.left_joins
    }
  end
end

module Coexec
  class Filters
    include Quiet
    include Sealed

    #: (Class | ActiveRecord::Relation) -> void
    def initialize(records)
      @records = records
    end

    #: () -> ActiveRecord::Relation
    def find = @records.filterrific_find(self)
  end
end

class ActionController::Metal
  #: (Class | ActiveRecord::Relation, *untyped) -> Coexec::Filters?
  def initialize_filterrific(records, *)
    return Coexec::Filters.new(records) if Coexec.maybe

    redirect_to(Coexec.text)
    nil
  end
end
