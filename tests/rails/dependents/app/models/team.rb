class Team < ApplicationRecord
  has_many :projects, dependent: :destroy
  has_many :memberships
  # This destroys the memberships, and not the users.
  has_many :members, through: :memberships, source: :user, dependent: :destroy
  # This skips the boards' own `dependent:`.
  has_many :boards, dependent: :delete_all
  has_one :logo, dependent: :destroy
end
