# No foreign keys, so only the models clean up.
ActiveRecord::Schema.define(version: 1) do
  create_table "teams"
  create_table "addresses"
  create_table "photos"
  create_table "labels"

  create_table "users" do |t|
    t.integer "address_id"
  end

  create_table "memberships" do |t|
    t.integer "team_id"
    t.integer "user_id"
  end

  create_table "projects" do |t|
    t.integer "team_id"
  end

  create_table "labels_projects", id: false do |t|
    t.integer "label_id"
    t.integer "project_id"
  end

  create_table "budgets" do |t|
    t.integer "project_id"
  end

  create_table "tasks" do |t|
    t.string "type"
    t.integer "project_id"
    t.integer "assignee_id"
    t.boolean "locked", default: false, null: false
  end

  create_table "reproductions" do |t|
    t.integer "bug_id"
  end

  create_table "boards" do |t|
    t.integer "team_id"
  end

  create_table "cards" do |t|
    t.integer "board_id"
  end

  create_table "logos" do |t|
    t.integer "team_id"
    t.integer "photo_id"
  end

  create_table "profiles" do |t|
    t.integer "user_id"
    t.integer "photo_id"
  end

  create_table "desks" do |t|
    t.integer "user_id"
  end

  create_table "invoices" do |t|
    t.integer "user_id"
  end

  create_table "payments" do |t|
    t.integer "invoice_id"
  end

  create_table "receipts" do |t|
    t.integer "invoice_id"
  end

  create_table "notes" do |t|
    t.string "subject_type"
    t.integer "subject_id"
  end
end
