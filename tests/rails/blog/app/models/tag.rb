class Tag < ApplicationRecord
  has_many :subscriptions

  validates :name, uniqueness: true

  before_destroy :unsubscribe_all

  private

  def unsubscribe_all
    Subscription.where(tag_id: id).delete_all
  end
end
