class Receipt < ApplicationRecord
  belongs_to :invoice
end
