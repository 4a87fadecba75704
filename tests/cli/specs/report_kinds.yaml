# Gives a report the warnings and the choices that the other specs lack.
entities:
  Post:
    fields: {seen: bool}
invariants:
  all_seen: forall p in Post | p.seen
actions:
  late_write:
    params: {post: Post}
    do:
      - delete: post
      - set: post.seen = true
  refuses:
    params: {post: Post}
    do:
      - require: "false"
      - set: post.seen = false
  sometimes:
    params: {post: Post}
    do:
      - maybe:
          - set: post.seen = false
