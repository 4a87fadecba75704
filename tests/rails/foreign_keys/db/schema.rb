ActiveRecord::Schema.define(version: 1) do
  create_table "libraries"
  create_table "publishers"
  create_table "readers"

  create_table "shelves" do |t|
    t.integer "library_id", null: false
  end

  create_table "books" do |t|
    t.integer "shelf_id"
    t.integer "publisher_id"
    t.boolean "published", default: false, null: false
  end

  create_table "chapters" do |t|
    t.integer "book_id", null: false
  end

  create_table "footnotes" do |t|
    t.integer "chapter_id"
  end

  create_table "bookmarks" do |t|
    t.integer "chapter_id"
    t.integer "reader_id", null: false
  end

  create_table "loans" do |t|
    t.integer "book_id", null: false
    t.integer "reader_id"
  end

  add_foreign_key "shelves", "libraries"
  add_foreign_key "books", "shelves", on_delete: :cascade
  add_foreign_key "books", "publishers", on_delete: :nullify
  add_foreign_key "chapters", "books", on_delete: :cascade
  add_foreign_key "bookmarks", "chapters", on_delete: :nullify
  add_foreign_key "loans", "books"
  add_foreign_key "loans", "readers", on_delete: :restrict
end
