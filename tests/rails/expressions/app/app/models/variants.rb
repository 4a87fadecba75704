class Traced < ActiveRecord::Base
  self.table_name = "posts"
  def log = @log ||= []
  after_initialize { log << :init }
  before_validation(on: :create) { log << :vc }
  after_validation { log << :av }
  around_save { |_, go| log << :in; go.call; log << :out }
  after_save { log << :saved }
  after_create { log << :created }
  after_update { log << :updated }
  after_touch { log << :touched }
  after_destroy { log << :destroyed }
  before_commit { log << :committing }
  after_commit { log << :committed }
  after_rollback { log << :undone }
end
class Pinned < ActiveRecord::Base
  self.table_name = "posts"
  default_scope { where(pinned: true) }
  attr_readonly :title
  attribute :extra, :boolean, default: true
  store :meta, accessors: [:color]
  belongs_to :user, optional: true, default: -> { User.first }
end
class Owner < ActiveRecord::Base
  self.table_name = "users"
  def log = @log ||= []
  has_many :posts, foreign_key: :user_id, before_add: ->(o, _) { o.log << :ba }, after_add: ->(o, _) { o.log << :aa }, before_remove: ->(o, _) { o.log << :br }, after_remove: ->(o, _) { o.log << :ar } do
    def mine = proxy_association.owner
  end
  has_many :pinned_posts, -> { where(pinned: true) }, class_name: "Post", foreign_key: :user_id
  has_many :first_posts, -> { limit(1) }, class_name: "Post", foreign_key: :user_id
  has_many :frozen_posts, -> { readonly }, class_name: "Post", foreign_key: :user_id
  has_one :profile, foreign_key: :user_id
  accepts_nested_attributes_for :posts, allow_destroy: true, reject_if: :all_blank
  enum role: %i[low high], _prefix: true, _default: :high
end
class Checked < ActiveRecord::Base
  self.table_name = "users"
  attr_accessor :terms, :name_confirmation
  validates :terms, acceptance: true
  validates :name, confirmation: true, length: { maximum: 2 }, exclusion: %w[no], allow_nil: true
  validates :active, absence: true, on: :strict
  validates :score, exclusion: { in: [1] }, strict: true
  validates_each(:score) { |r, a, v| r.errors.add(a) if v == 9 }
  with_options(on: :named) { validates :name, presence: true }
end
class Patron < ActiveRecord::Base
  self.table_name = "users"
  has_and_belongs_to_many :clubs, join_table: "seats", foreign_key: :user_id
end
class Club < ActiveRecord::Base
  has_and_belongs_to_many :patrons, join_table: "seats", association_foreign_key: :user_id
end
class Seat < ActiveRecord::Base
  belongs_to :user, optional: true
  belongs_to :club, optional: true
  before_create { throw :abort }
  before_destroy { throw :abort }
end
class Eager < ActiveRecord::Base
  self.table_name = "posts"
  after_initialize { self.pinned = true }
end
class Prompted < ActiveRecord::Base
  self.table_name = "comments"
  belongs_to :post, class_name: "Eager", optional: true, autosave: true
end
class Pinned < ActiveRecord::Base
  self.table_name = "posts"
  default_scope { where(pinned: true) }
end
class Pinner < ActiveRecord::Base
  self.table_name = "users"
  has_many :pins, class_name: "Pinned", foreign_key: :user_id
  has_many :others, -> { where(pinned: false) }, class_name: "Pinned", foreign_key: :user_id
end
class Pinboard < ActiveRecord::Base
  self.table_name = "profiles"
  belongs_to :user, class_name: "Pinner"
  has_many :pins, through: :user
  has_many :others, through: :user
  has_many :loose, -> { where(pinned: false) }, through: :user, source: :pins
  has_many :every, -> { unscope(where: :pinned) }, through: :user, source: :pins
end
class Finder < ActiveRecord::Base
  self.table_name = "users"
  has_many :posts, foreign_key: :user_id, inverse_of: :user
end
class Tally < ActiveRecord::Base
  self.table_name = "users"
end
class Tallied < ActiveRecord::Base
  self.table_name = "profiles"
  belongs_to :user, class_name: "Tally", counter_cache: :score, optional: true
end
