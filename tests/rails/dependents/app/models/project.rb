class Project < ApplicationRecord
  belongs_to :team
  has_many :tasks, dependent: :destroy
  has_many :notes, as: :subject, dependent: :nullify
  has_and_belongs_to_many :labels
  has_one :budget, dependent: :restrict_with_error
end
