# A data migration that leaves each customer who has addresses exactly one default.
entities:
  Customer:
  Address:
    fields:
      customer: {type: Customer, required: true, inverse: addresses}
      default: bool
actions:
  # The flag is not reset between customers.
  repair:
    do:
      - let: found = false
      - for: customer in Customer
        do:
          - for: address in customer.addresses
            do:
              - set: address.default = not found
              - set: found = true
    ensures:
      one_default: forall c in Customer | some c.addresses implies one filter(a in c.addresses | a.default)
  repair_fixed:
    do:
      - for: customer in Customer
        do:
          - let: found = false
          - for: address in customer.addresses
            do:
              - set: address.default = not found
              - set: found = true
    ensures:
      one_default: forall c in Customer | some c.addresses implies one filter(a in c.addresses | a.default)
      none_added: forall c in Customer | c.addresses == old(c.addresses)
