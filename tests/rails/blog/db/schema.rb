ActiveRecord::Schema.define(version: 1) do
  create_table "users"
  create_table "readers"

  create_table "posts" do |t|
    t.integer "user_id"
    t.string "title"
    t.boolean "published", default: false, null: false
    t.datetime "created_at"
  end

  create_table "comments" do |t|
    t.integer "post_id"
  end

  create_table "tags" do |t|
    t.string "name"
  end

  create_table "subscriptions" do |t|
    t.integer "tag_id"
    t.integer "reader_id"
    t.boolean "daily", default: false, null: false
    t.index ["tag_id", "reader_id"], unique: true
  end
end
