class Card < ApplicationRecord
  belongs_to :board
end
