class Chapter < ApplicationRecord
  belongs_to :book
  has_many :footnotes, dependent: :destroy
end
