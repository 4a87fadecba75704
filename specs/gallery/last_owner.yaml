# Demoting several members at once must leave each organisation an owner.
entities:
  Org:
  Membership:
    fields:
      org: {type: Org, required: true, inverse: memberships}
      role: {type: [owner, member], required: true}
invariants:
  has_an_owner: forall o in Org | owner in o.memberships.role
actions:
  # Validates everything first, so two owners vouch for each other.
  demote:
    params: {selected: list Membership}
    do:
      - require: forall m in selected | owner in (m.org.memberships - m).role
      - for: m in selected
        do:
          - set: m.role = member
  # Looks again before each write, and skips the last owner.
  demote_fixed:
    params: {selected: list Membership}
    do:
      - for: m in selected
        do:
          - if: owner in (m.org.memberships - m).role
            then:
              - set: m.role = member
    ensures:
      only_last_owners_remain: forall m in selected | m.role == owner implies owner not in (m.org.memberships - m).role
