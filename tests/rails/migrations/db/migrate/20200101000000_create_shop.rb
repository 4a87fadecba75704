class CreateShop < ActiveRecord::Migration[6.1]
  def change
    create_table :customers
    create_table :coupons

    create_table :orders do |t|
      t.references :client, foreign_key: { to_table: :customers }
    end

    create_table :items do |t|
      t.references :order, null: false, foreign_key: { on_delete: :cascade }
    end

    create_table :reviews do |t|
      t.belongs_to :item, foreign_key: true
    end

    create_table :wishes do |t|
      t.references :customer, foreign_key: true
    end
  end
end
