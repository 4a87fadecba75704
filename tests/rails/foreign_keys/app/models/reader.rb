class Reader < ApplicationRecord
  # The column is NOT NULL, so this fails.
  has_many :bookmarks, dependent: :nullify
  has_many :loans
end
