class Reply < ApplicationRecord
  belongs_to :topic
  has_many :spin_offs, class_name: "Topic", foreign_key: :origin_id, dependent: :destroy
  has_many :votes, dependent: :delete_all
end
