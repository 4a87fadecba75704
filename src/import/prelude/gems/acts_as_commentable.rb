# Gems: acts_as_commentable
class ActiveRecord::Base
  def self.acts_as_commentable(*roles, **options)
    Coexec.gap("comments with roles") unless roles.empty?
    has_many :comments, as: :commentable, dependent: :destroy, **options
  end
end
