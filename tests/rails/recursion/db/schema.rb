ActiveRecord::Schema.define(version: 1) do
  create_table "people"

  create_table "passports" do |t|
    t.integer "person_id"
  end

  create_table "folders" do |t|
    t.integer "parent_id"
  end

  create_table "documents" do |t|
    t.integer "folder_id"
    t.boolean "pinned", default: false, null: false
  end

  create_table "shortcuts" do |t|
    t.integer "folder_id"
  end

  create_table "topics" do |t|
    t.integer "origin_id"
  end

  create_table "replies" do |t|
    t.integer "topic_id"
  end

  create_table "votes" do |t|
    t.integer "reply_id"
  end

  add_foreign_key "folders", "folders", column: "parent_id"
  add_foreign_key "documents", "folders"
end
