class Logo < ApplicationRecord
  belongs_to :team
  belongs_to :photo, optional: true, dependent: :destroy
end
