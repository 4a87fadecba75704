class Item < ApplicationRecord
  belongs_to :order
  has_many :reviews, dependent: :destroy
end
