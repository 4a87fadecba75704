class Subscription < ApplicationRecord
  belongs_to :tag
  belongs_to :reader
end
