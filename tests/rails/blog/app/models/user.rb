class User < ApplicationRecord
  has_many :posts

  def close!
    posts.destroy_all
    destroy!
  end

  def close_keeping_published!
    posts.drafts.destroy_all
    destroy!
  end
end
