class Reader < ApplicationRecord
  has_many :subscriptions, dependent: :delete_all
end
