class Task < ApplicationRecord
  belongs_to :project
  belongs_to :assignee, class_name: "User", optional: true
  has_many :notes, as: :subject, dependent: :delete_all

  before_destroy :keep_if_locked

  private

  def keep_if_locked
    throw :abort if locked?
  end
end
