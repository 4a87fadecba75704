class AddCouponsToOrders < ActiveRecord::Migration[6.1]
  def change
    add_reference :orders, :coupon
    add_foreign_key :orders, :coupons, on_delete: :nullify
    add_column :orders, :shipped, :boolean, default: false
  end
end
