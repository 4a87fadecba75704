# The two versions' invariants together allow no user.
entities:
  User:
    fields: {admin: bool, banned: bool}
invariants:
  admins_only: forall u in User | u.admin
actions:
  ban:
    params: {u: User}
    do:
      - set: u.banned = true
