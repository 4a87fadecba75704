class Review < ApplicationRecord
  belongs_to :item
end
