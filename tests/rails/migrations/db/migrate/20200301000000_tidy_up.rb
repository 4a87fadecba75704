class TidyUp < ActiveRecord::Migration[6.1]
  def up
    rename_column :orders, :client_id, :customer_id
    remove_foreign_key :reviews, :items
    drop_table :wishes
  end

  def down
    add_foreign_key :reviews, :items
    rename_column :orders, :customer_id, :client_id
  end
end
