ActiveRecord::Schema.define(version: 1) do
  create_table "users" do |t|
    t.string "name"
  end

  create_table "posts" do |t|
    t.integer "user_id"
  end
end
