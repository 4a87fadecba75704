class Bug < Task
  has_many :reproductions, dependent: :destroy
end
