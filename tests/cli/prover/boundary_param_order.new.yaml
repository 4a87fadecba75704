entities:
  User:
    fields: {follows: set User}
actions:
  follow:
    params: {followee: User, follower: User}
    do:
      - set: follower.follows += followee
