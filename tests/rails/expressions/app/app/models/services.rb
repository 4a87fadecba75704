class Hooked < ActiveJob::Base
  before_perform { |job| job.arguments[0] << :before }
  around_perform { |job, go| job.arguments[0] << :in; go.call }
  after_perform { |job| job.arguments[0] << :after }
  rescue_from(KeyError) { arguments[0] << :rescued }
  discard_on(IndexError) { |job, _| job.arguments[0] << :discarded }
  def perform(log, error = nil, key: 1) = (log << key; raise error if error; 5)
end
class Halted < ActiveJob::Base
  before_perform { throw :abort }
  def perform(log) = log << 1
end
class Counted < ActiveRecord::Base
  self.table_name = "comments"
  belongs_to :post, optional: true, touch: true
  delegate :title, :user, to: :post, prefix: true, allow_nil: true
  def self.wipe = delete_all
  def self.live_count = count
end
class Scored < ActiveRecord::Base
  self.table_name = "posts"
  belongs_to :user, optional: true, counter_cache: :score
end
class Early < ActiveRecord::Base
  self.table_name = "users"
  attr_reader :seen
  after_create { @seen = [posts.exists?, remarks.exists?] }
  has_many :posts, foreign_key: :user_id
  has_many :remarks, through: :posts, source: :comments
end
class Lonely < ActiveRecord::Base
  self.table_name = "users"
  has_many :posts, foreign_key: :user_id, dependent: :restrict_with_error
  has_many :notes, class_name: "Post", foreign_key: :user_id, inverse_of: false, validate: false, autosave: false
  has_many :remarks, through: :posts, source: :comments
  has_one :newest, -> { order(id: :desc) }, class_name: "Post", foreign_key: :user_id
  has_and_belongs_to_many :tags, -> { distinct }, join_table: "tags_users", foreign_key: :user_id
  before_save { false }
  after_find { @found = true }
  attr_reader :found
  def name=(value)
    super(value&.strip.presence)
  end
end
class Timed < ActiveRecord::Base
  self.table_name = "users"
  attr_reader :seen
  before_create { @seen = !updated_at.nil? }
  before_update { @seen = [updated_at_changed?, changed.size] }
end
class Hinted < ActiveRecord::Base
  self.table_name = "users"
  attr_reader :seen
  validates :name, with: :note
  def note(name) = @seen = name
  def write_attribute(name, value) = (@seen = value; super)
end
class Feeling < ActiveRecord::Base
  self.table_name = "users"
  after_commit { update_column(:active, false) }
  has_many :pieces, foreign_key: :user_id, counter_cache: :score
  has_many :peers, through: :pieces, source: :user
end
class Piece < ActiveRecord::Base
  self.table_name = "posts"
  belongs_to :user, class_name: "Feeling", optional: true, touch: true
end
