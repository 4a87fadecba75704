# A customer with addresses has exactly one default.
entities:
  Customer:
  Address:
    fields:
      customer: {type: Customer, required: true, inverse: addresses}
      street: value
      default: bool
invariants:
  one_default: forall c in Customer | some c.addresses implies one filter(a in c.addresses | a.default)
actions:
  # The flag is never lowered, so every imported address becomes the default.
  import:
    params: {customer: Customer, streets: list value}
    do:
      - let: first = no customer.addresses
      - for: street in streets
        do:
          - create: Address
            with: {customer: customer, street: street, default: first}
  import_fixed:
    params: {customer: Customer, streets: list value}
    do:
      - let: first = no customer.addresses
      - for: street in streets
        do:
          - create: Address
            with: {customer: customer, street: street, default: first}
          - set: first = false
    ensures:
      all_imported: streets in customer.addresses.street
