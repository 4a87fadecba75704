class Budget < ApplicationRecord
  belongs_to :project
end
