class Loan < ApplicationRecord
  belongs_to :book
  belongs_to :reader, optional: true
end
