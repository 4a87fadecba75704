entities:
  User:
    fields: {admin: bool, banned: bool}
invariants:
  admins_only: forall u in User | not u.admin
actions:
  ban:
    params: {u: User}
    do:
      - delete: User
