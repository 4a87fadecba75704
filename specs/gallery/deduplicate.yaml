# A clean-up before adding a unique index: keep one subscriber for each address.
entities:
  Subscriber:
    fields:
      email: {type: value, required: true}
actions:
  # Every copy is a duplicate of another, so all of them go.
  deduplicate:
    do:
      - let: duplicates = filter(a in Subscriber | a.email in (Subscriber - a).email)
      - for: subscriber in duplicates
        do:
          - delete: subscriber
    ensures:
      no_address_lost: Subscriber.email == old(Subscriber.email)
  deduplicate_fixed:
    do:
      - let: seen = none(value)
      - for: subscriber in Subscriber
        do:
          - if: subscriber.email in seen
            then:
              - delete: subscriber
            else:
              - set: seen += subscriber.email
    ensures:
      no_address_lost: Subscriber.email == old(Subscriber.email)
      no_duplicates: forall a in Subscriber, b in Subscriber | a.email == b.email implies a == b
