class Shortcut < ApplicationRecord
  belongs_to :folder
end
