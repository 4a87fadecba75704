class Document < ApplicationRecord
  belongs_to :folder

  before_destroy { throw :abort if pinned? }
end
