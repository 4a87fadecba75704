class Invoice < ApplicationRecord
  belongs_to :user
  has_many :payments, dependent: :restrict_with_error
  has_one :receipt, dependent: :restrict_with_exception
end
