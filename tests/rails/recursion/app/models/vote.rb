class Vote < ApplicationRecord
  belongs_to :reply
end
