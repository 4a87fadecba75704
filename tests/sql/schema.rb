ActiveRecord::Schema[8.0].define(version: 1) do
  enable_extension "pg_catalog.plpgsql"
  create_enum "mood", %w[sad glad]
  add_enum_value "mood", "mad"

  create_table "users", id: :uuid, default: -> { "gen_random_uuid()" }, force: :cascade do |t|
    t.enum "mood", default: "sad", null: false, enum_type: "mood"
    t.string "tags", default: [], array: true
    t.string "name"
    t.virtual "shout", type: :string, as: "upper(name)", stored: true
    t.integer "team_id", sharded: true
    t.index %w[team_id name], unique: true, length: { name: 10 }
    t.unique_constraint ["name"], deferrable: :deferred, nulls_not_distinct: true, name: "names"
    t.check_constraint "name::text <> ''::text", name: "named"
    t.check_constraint "team_id > 0", name: "late", validate: false
    t.exclusion_constraint "team_id WITH =", using: :gist, name: "apart"
    t.monetize :price
  end
  create_table "public.teams", id: { type: :string, limit: 8 } do |t|
    t.uuid "user_id"
  end
  create_virtual_table "search", "fts5", ["body", "tokenize=porter"]
  create_view "names", sql_definition: "SELECT users.name FROM users;"
  create_trigger :touch, sql_definition: "CREATE TRIGGER touch AFTER UPDATE ON public.teams EXECUTE FUNCTION f()"
  add_foreign_key "teams", "users", on_delete: :nullify, deferrable: :deferred, validate: false
  validate_foreign_key "teams", "users"
  create_hypertable "search"
end
