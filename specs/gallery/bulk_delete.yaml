# Deleting the selected customers. A request can name one twice, and invoices must be kept.
entities:
  Customer:
  Invoice:
    fields:
      customer: {type: Customer, required: true, inverse: invoices, on_delete: restrict}
actions:
  # Crashes on a repeated id, and on a customer with invoices.
  destroy_all:
    params: {ids: list Customer}
    do:
      - for: customer in ids
        do:
          - assert: some customer
            name: record_found
          - delete: customer
  destroy_all_fixed:
    params: {ids: list Customer}
    do:
      - let: seen = none(Customer)
      - for: customer in ids
        do:
          - if: customer not in seen and no customer.invoices
            then:
              - assert: some customer
                name: record_found
              - set: seen += customer
              - delete: customer
    ensures:
      only_invoiced_remain: forall c in ids | some c.invoices
      others_are_kept: old(Customer - ids) in Customer
