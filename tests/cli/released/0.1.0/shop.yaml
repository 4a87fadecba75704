version: 1
entities:
  Party:
    abstract: true
    fields:
      email: {type: value, required: true, unique: true}
  Customer:
    extends: Party
    fields:
      follows: {type: set Customer, inverse: followers}
      referrer: {type: Customer, on_delete: dangle}
    methods:
      follow:
        params: {other: Customer}
        returns: bool
        do:
          - if: other == self
            then: [return: false]
          - set: self.follows += other
          - return: true
  Order:
    fields:
      customer: {type: Customer, required: true, inverse: orders, on_delete: cascade}
      status: [open, paid]
      gift: bool
  Receipt:
    fields:
      order: {type: Order, inverse: receipts, on_delete: restrict}
invariants:
  one_open_order: forall c in Customer | lone filter(o in c.orders | o.status == open)
constraints:
  one_receipt: forall o in Order | lone o.receipts
may_dangle: [Customer.referrer]
procedures:
  open_order:
    params: {buyer: Customer}
    do:
      - create: Order
        with: {customer: buyer, status: open}
actions:
  buy:
    params: {buyer: Customer}
    do:
      - call: open_order(buyer)
  pay:
    params: {order: Order, note: optional value}
    may_fail: [one_receipt]
    do:
      - require: order.status == open
      - set: order.status = paid
      - maybe:
          - create: Receipt
            with: {order: order}
    ensures:
      nothing_is_lost: old(Order) in Order
  follow_all:
    params: {fan: Customer, idols: list Customer}
    do:
      - for: idol in idols
        name: each_idol
        invariants:
          customers_stay: Customer == entry(Customer)
        do:
          - call: fan.follow(idol)
  forget:
    params: {customer: Customer}
    do:
      - let: bought = customer.orders
      - delete: customer
      - assert: no bought
        name: orders_go_too
