# The new version lists the same parameters in another order.
entities:
  User:
    fields: {follows: set User}
actions:
  follow:
    params: {follower: User, followee: User}
    do:
      - set: follower.follows += followee
