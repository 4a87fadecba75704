class Photo < ApplicationRecord
  include Annotated
end
