ActiveRecord::Schema.define(version: 1) do
  create_table("users") { |t| t.string "name"; t.boolean "active"; t.integer "role", default: 0; t.integer "score", default: 0; t.datetime "updated_at" }
  create_table("posts") { |t| t.integer "user_id"; t.string "title"; t.boolean "pinned", default: false, null: false; t.text "meta" }
  create_table("comments") { |t| t.integer "post_id" }
  create_table("profiles") { |t| t.integer "user_id" }
  create_table("tags") { |t| t.string "label" }
  create_table("tags_users", id: false) { |t| t.integer "tag_id"; t.integer "user_id" }
  create_table("clubs")
  create_table("seats") { |t| t.integer "user_id"; t.integer "club_id"; t.boolean "paid", default: true }
  create_table("canaries")
  create_table("perches") { |t| t.integer "canary_id" }
end
