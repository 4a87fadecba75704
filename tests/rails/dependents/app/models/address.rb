class Address < ApplicationRecord
  include Annotated
end
