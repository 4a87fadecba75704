class Bookmark < ApplicationRecord
  belongs_to :chapter, optional: true
  belongs_to :reader
end
