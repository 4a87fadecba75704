class Publisher < ApplicationRecord
  has_many :drafts, -> { where(published: false) }, class_name: "Book", dependent: :destroy
end
