class Topic < ApplicationRecord
  belongs_to :origin, class_name: "Reply", optional: true
  has_many :replies, dependent: :destroy
end
