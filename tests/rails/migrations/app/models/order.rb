class Order < ApplicationRecord
  belongs_to :customer
  belongs_to :coupon, optional: true
  has_many :items

  before_destroy { throw :abort if shipped }
end
