class Board < ApplicationRecord
  belongs_to :team
  has_many :cards, dependent: :destroy
end
