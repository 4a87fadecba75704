# Failures that are rescued, transactions, and actions that keep their writes when they stop short.
version: 1
entities:
  User:
    fields:
      email: value
      closing: bool
  Post:
    fields:
      author: {type: User, required: true, inverse: posts}
      pinned: bool
      topic: {type: Topic, on_delete: dangle}
  Invoice:
    fields:
      payer: {type: User, on_delete: restrict}
  Topic:
invariants:
  nobody_is_left_closing: forall u in User | not u.closing
constraints:
  emails_differ: forall a in User, b in User | some (a.email & b.email) implies a == b
procedures:
  remove_posts:
    params: {user: User}
    do:
      - for: post in user.posts
        do:
          - require: not post.pinned
          - delete: post
  sign_up:
    params: {email: value}
    updates: {user: User}
    do:
      - if: email in User.email
        then: [raise: emails_differ]
      - create: User
        as: created
        with: {email: email}
      - set: user = created
actions:
  # A pinned post or an invoice stops it half way, and the user stays marked.
  close_account:
    atomic: false
    params: {user: User}
    do:
      - set: user.closing = true
      - call: remove_posts(user)
      - delete: user

  close_account_in_a_transaction:
    atomic: false
    params: {user: User}
    may_fail: [Invoice.payer.restrict]
    do:
      - transaction:
          - lock: user
          - set: user.closing = true
          - call: remove_posts(user)
          - delete: user

  # The handler runs with the mark still there, since `try` undoes nothing.
  close_account_if_paid:
    params: {user: User}
    do:
      - try:
          - set: user.closing = true
          - delete: user.posts
          - delete: user
        rescue:
          Invoice.payer.restrict: []

  close_account_if_paid_with_a_savepoint:
    params: {user: User}
    do:
      - try:
          - transaction:
              - set: user.closing = true
              - delete: user.posts
              - delete: user
        rescue:
          Invoice.payer.restrict: []
    ensures:
      all_or_nothing: no user or user.posts == old(user.posts)

  # A `break`.
  remove_posts_up_to_a_pinned_one:
    params: {user: User}
    do:
      - try:
          - for: post in user.posts
            do:
              - if: post.pinned
                then: [raise: left]
              - delete: post
        rescue:
          left: []
    ensures:
      pinned_posts_stay: forall p in old(filter(q in Post | q.pinned)) | p in Post
      no_other_post_stays: forall p in user.posts | p.pinned

  # Each write commits by itself, so the constraint undoes only the one that breaks it.
  change_email:
    atomic: false
    params: {user: User, email: value}
    do:
      - set: user.closing = true
      - try:
          - set: user.email = email
        rescue:
          emails_differ: []
      - set: user.closing = false

  post_as_a_new_user:
    params: {email: value}
    do:
      - let: user = none(User)
      - call: sign_up(email, user)
      - create: Post
        with: {author: user}

  move_to_an_unchecked_topic:
    params: {post: Post, topic: optional Topic}
    do:
      - if: some topic
        then: [set: post.topic = topic]
        else: [set: post.topic = stale]
