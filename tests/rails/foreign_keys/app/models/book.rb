class Book < ApplicationRecord
  belongs_to :shelf, optional: true
  belongs_to :publisher, optional: true
  has_many :chapters, dependent: :destroy
  has_many :loans
end
