class Profile < ApplicationRecord
  belongs_to :user
  belongs_to :photo, optional: true, dependent: :delete
end
