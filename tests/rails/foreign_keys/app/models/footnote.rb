class Footnote < ApplicationRecord
  belongs_to :chapter
end
