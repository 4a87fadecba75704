class Library < ApplicationRecord
  has_many :shelves, dependent: :delete_all
end
