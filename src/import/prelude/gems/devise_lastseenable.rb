# Gems: devise_lastseenable
# Any visit may be the first for a while.
module Devise
  module Lastseenable
    EXTENSIONS[:lastseenable] = self

    #: (Class, Hash[Symbol, untyped]) -> void
    def self.add_to(model, _options) = model.include(self)

    # Some releases save the record, and others set only the column.
    #: () -> void
    def stamp!
      return if Coexec.maybe
      return update_column(:last_seen, Coexec.time) if Coexec.maybe

      self.last_seen = Coexec.time
      save!
    end
  end
end

Warden::Manager.after_set_user { |record| record.stamp! if record.respond_to?(:stamp!) }
