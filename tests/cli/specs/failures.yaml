entities:
  Account:
    fields: {email: value}
  Invoice:
    fields:
      account: {type: Account, on_delete: restrict}
constraints:
  emails_differ: forall a in Account, b in Account | some a.email & b.email implies a == b
actions:
  merge:
    params: {kept: Account, dropped: Account}
    may_fail: [Invoice.account.restrict]
    do:
      - delete: dropped
      - assert: some kept
        name: kept_survives
  close:
    params: {account: Account}
    do:
      - delete: account
  sign_up:
    params: {email: value}
    do:
      - create: Account
        with: {email: email}
  sign_up_or_fail:
    params: {email: value}
    may_fail: [emails_differ]
    ensures:
      is_new: email not in old(Account.email)
    do:
      - create: Account
        with: {email: email}
  void:
    params: {invoice: Invoice}
    ensures:
      nothing_lost: forall i in old(Invoice) | i in Invoice
    do:
      - delete: invoice
