entities:
  Post:
    fields:
      parent: {type: Thread, inverse: posts, on_delete: cascade}
      reply_to: {type: Post, inverse: replies}
      seen: bool
  Thread:
procedures:
  touch:
    params: {row: Post}
    do:
      - set: row.seen = true
actions:
  after_a_cascade:
    params: {thread: Thread}
    do:
      - let: loaded = thread.posts
      - delete: thread
      - for: post in loaded
        do: []
  after_an_earlier_iteration:
    params: {posts: set Post}
    do:
      - for: post in posts
        do:
          - set: post.seen = true
          - delete: post.replies - post
  before_a_call:
    params: {post: Post}
    do:
      - delete: post
      - call: touch(post)
      - call: touch(post)
  same_place_again:
    params: {post: Post}
    do:
      - delete: post
      - call: touch(post)
  through_a_copy:
    params: {post: Post}
    do:
      - delete: post
      - let: copy = post
      - set: copy.replies.seen = true
  guarded:
    params: {post: Post, other: Post}
    do:
      - delete: other
      - if: some post
        then:
          - set: post.seen = true
  distinct:
    params: {post: Post, other: Post}
    do:
      - require: post != other
      - delete: other
      - set: post.seen = true
  written_first:
    params: {posts: set Post}
    do:
      - for: post in posts
        do:
          - set: post.seen = true
          - delete: post
  looked_up_again:
    params: {posts: set Post, other: Post}
    do:
      - delete: other
      - set: (posts & Post).seen = true
  taken_out:
    params: {other: Post}
    do:
      - let: rest = Post
      - delete: other
      - set: rest -= other
      - set: rest.seen = true
  allowed:
    params: {post: Post}
    do:
      - delete: post
      - set: post.seen = true
        allow: use_after_delete
      - for: reply in post.replies
        allow: [use_after_delete]
        do: []
