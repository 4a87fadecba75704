rows:
  - {id: "Customer#1", type: Customer, fields: {email: "value#1"}, stale: [referrer]}
  - {id: "Order#1", type: Order, fields: {customer: "Customer#1", status: open}}
arguments: {buyer: "Customer#1"}
