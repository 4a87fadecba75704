class User < ApplicationRecord
  belongs_to :address, optional: true, dependent: :destroy
  has_many :memberships, :dependent => :delete_all
  has_many :tasks, :foreign_key => "assignee_id", :dependent => :nullify
  has_many :invoices, dependent: :restrict_with_exception
  has_one :profile, dependent: :delete
  has_one :desk, dependent: :nullify
end
