class Person < ApplicationRecord
  has_one :passport, dependent: :destroy
end
