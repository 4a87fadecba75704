# Merging a duplicate contact into another. The cascade keeps every invariant,
# so only a postcondition shows that a subscription was lost.
entities:
  Contact:
  Newsletter:
  Subscription:
    fields:
      contact: {type: Contact, required: true, inverse: subscriptions, on_delete: cascade}
      newsletter: {type: Newsletter, required: true}
constraints:
  subscribed_once: forall a in Subscription, b in a.contact.subscriptions | a.newsletter == b.newsletter implies a == b
actions:
  # Merging a contact into itself deletes it.
  merge:
    params: {winner: Contact, loser: Contact}
    do:
      - for: sub in loser.subscriptions
        do:
          - if: sub.newsletter not in winner.subscriptions.newsletter
            then:
              - set: sub.contact = winner
      - delete: loser
    ensures:
      nothing_lost: old(loser.subscriptions.newsletter) in winner.subscriptions.newsletter
  # Takes any number of duplicates; the first to bring a newsletter wins.
  merge_fixed:
    params: {winner: Contact, losers: set Contact}
    do:
      - for: loser in losers - winner
        do:
          - for: sub in loser.subscriptions
            do:
              - if: sub.newsletter not in winner.subscriptions.newsletter
                then:
                  - set: sub.contact = winner
          - delete: loser
    ensures:
      nothing_lost: old(losers.subscriptions.newsletter) in winner.subscriptions.newsletter
