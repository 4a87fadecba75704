class Reproduction < ApplicationRecord
  belongs_to :bug
end
