class User < ActiveRecord::Base
  has_many :posts, dependent: :destroy
  has_many :comments, through: :posts
  has_one :profile
  has_and_belongs_to_many :tags
  enum role: { member: 0, admin: 1 }
  validates :name, uniqueness: true, allow_nil: true
  scope :live, -> { where(active: true) }
  scope :maybe, -> { nil }
  alias_attribute :nick, :name
  attr_accessor :note
end
class Post < ActiveRecord::Base
  belongs_to :user, optional: true
  has_many :comments
  validates :title, presence: true
  serialize :meta
end
class Comment < ActiveRecord::Base
  belongs_to :post, optional: true
end
class Profile < ActiveRecord::Base
  belongs_to :user, optional: true
end
class Tag < ActiveRecord::Base
  has_and_belongs_to_many :users
end
class Canary < ActiveRecord::Base
end
class Perch < ActiveRecord::Base
  belongs_to :canary, optional: true
end
