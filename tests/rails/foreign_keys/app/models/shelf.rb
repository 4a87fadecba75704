class Shelf < ApplicationRecord
  belongs_to :library
  # The database deletes the books, so that their callbacks don't run.
  has_many :books
end
