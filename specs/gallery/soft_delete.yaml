# Restoring accounts from the bin, when their addresses may have been taken since.
entities:
  Account:
    fields:
      email: {type: value, required: true}
      deleted: bool
constraints:
  # A partial index: UNIQUE (email) WHERE NOT deleted.
  active_email_is_unique: forall a in Account, b in Account - a | a.email == b.email implies a.deleted or b.deleted
actions:
  # Two of the restored accounts can share an address.
  restore:
    params: {accounts: set Account}
    do:
      - let: taken = filter(a in Account | not a.deleted).email
      - for: account in accounts
        do:
          - if: account.email not in taken
            then:
              - set: account.deleted = false
  restore_fixed:
    params: {accounts: set Account}
    do:
      - let: taken = filter(a in Account | not a.deleted).email
      - for: account in accounts
        do:
          - if: account.email not in taken
            then:
              - set: account.deleted = false
              - set: taken += account.email
    ensures:
      every_address_works: forall a in accounts | exists b in Account | b.email == a.email and not b.deleted
