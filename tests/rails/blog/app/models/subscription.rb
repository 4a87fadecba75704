class Subscription < ApplicationRecord
  belongs_to :tag
end
