class Start < ActiveRecord::Migration[4.2]
  def self.up
    create_table :people, force: true do |t|
      t.column :login, :string, null: false, default: ""
      t.string :mail, :nick
      t.boolean :admin, default: 0
      t.timestamps
    end
    add_index :people, :login, unique: true
    add_index :people, :mail, unique: true
    add_index :people, :nick
  end
end

class Blog < ActiveRecord::Migration[6.1]
  def change
    rename_table :people, :users
    rename_column :users, :mail, :email
    remove_index :users, name: "index_users_on_email"
    remove_index :users, :nick
    create_table :posts do |t|
      t.references :author, null: false, foreign_key: { to_table: :users, on_delete: :cascade }
      t.belongs_to :user, foreign_key: true, index: { unique: true }
      t.references :owner, polymorphic: true, null: false, index: { unique: true }
      t.integer :rank, default: "3", index: { unique: true, where: "rank IS NOT NULL" }
      t.text :body
      t.timestamps
    end
    create_table(:posts, if_not_exists: true) { |t| t.text :never }
    create_table(:post_tags, id: :string, primary_key: :code) { |t| t.date :since }
    create_table :votes, primary_key: %i[post_id user_id] do |t|
      t.references :post, :user, null: false, foreign_key: { on_delete: :nullify }
    end
    create_join_table(:post_tags, :post_lists) { |t| t.index %i[post_tag_id post_list_id], unique: true }
  end
end

class Tidy < ActiveRecord::Migration[6.1]
  def up
    change_table :users do |t|
      t.rename :nick, :handle
      t.change :handle, :text, null: false, default: "x"
      t.change_default :admin, from: false, to: true
      t.remove :updated_at
      t.decimal :score unless t.column_exists?(:handle)
    end
    say_with_time("keys") { connection.remove_foreign_key :posts, :users, column: :user_id }
    change_column_null :posts, :body, false, ""
    add_check_constraint :posts, "rank <> 0", name: "ranked"
    add_index :users, "lower(email), admin", unique: true, name: "by_email"
    execute "CREATE UNIQUE INDEX by_since ON #{quote_table_name('post_tags')} (since)"
  end
end

class Drafts < ActiveRecord::Migration[6.1]
  def change
    create_table(:drafts) { |t| t.text :body }
    add_reference :post_tags, :draft, index: { unique: true }
    reversible do |direction|
      direction.up { add_column :post_tags, :going_up, :integer }
      direction.down { add_column :post_tags, :going_down, :integer }
    end
  end
end

class Undo < ActiveRecord::Migration[6.1]
  def change
    revert Drafts
    revert do
      drop_table(:archives) { |t| t.boolean :sealed, null: false }
      change_table(:post_tags) { |t| t.rename :from_day, :since }
      change_column_null :post_tags, :going_up, true
      up_only { add_column :post_tags, :never, :integer }
    end
    up_only { add_timestamps :archives, null: true }
  end
end
