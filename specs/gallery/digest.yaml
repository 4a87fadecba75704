# Publishing posts notifies the authors' followers, once each however many posts there are.
entities:
  User:
    fields:
      followers: set User
  Post:
    fields:
      author: {type: User, required: true}
      published: bool
  Email:
    fields:
      to: {type: User, required: true, inverse: emails}
actions:
  # The set of those who were told starts afresh for each post.
  publish:
    params: {posts: set Post}
    do:
      - for: post in posts
        do:
          - set: post.published = true
          - let: told = none(User)
          - for: follower in post.author.followers - told
            do:
              - create: Email
                with: {to: follower}
              - set: told += follower
    ensures:
      told_once: forall u in User | lone u.emails - old(Email)
  publish_fixed:
    params: {posts: set Post}
    do:
      - let: told = none(User)
      - for: post in posts
        do:
          - set: post.published = true
          - for: follower in post.author.followers - told
            do:
              - create: Email
                with: {to: follower}
              - set: told += follower
    ensures:
      told_once: forall u in User | lone u.emails - old(Email)
      everyone_is_told: posts.author.followers in (Email - old(Email)).to
