# Gems: gravtastic
module Gravtastic
  #: (Class) -> void
  def self.included(base)
    %i[gravtastic gravtastic! is_gravtastic is_gravtastic! has_gravatar].each do |name|
      base.define_singleton_method(name) { |*| inert(:gravatar_url, :gravatar_id, gives: :text) }
    end
  end
end
