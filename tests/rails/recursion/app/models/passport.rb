class Passport < ApplicationRecord
  belongs_to :person, dependent: :destroy
end
