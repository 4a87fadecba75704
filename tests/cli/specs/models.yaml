# Loops on which the models differ, or that a model could get wrong.
entities:
  Post:
  Comment:
    fields:
      post: {type: Post, inverse: comments}
  Alarm:
  Log:
invariants:
  no_alarm: no Alarm
actions:
  # Only a second iteration creates anything.
  alarm_on_a_second_post:
    do:
      - let: seen = none(Post)
      - for: post in Post
        name: each_post
        do:
          - for: earlier in seen
            name: each_earlier
            do:
              - create: Alarm
          - set: seen += post
  # The inner loop runs over a type that it creates.
  copy_posts:
    do:
      - for: post in Post
        name: each_post
        do:
          - create: Post
            as: copy
          - for: comment in post.comments
            name: each_comment
            do:
              - create: Comment
                with: {post: copy}
    ensures:
      no_new_comments: Comment in old(Comment)
  # The loop has nothing to do with the alarm.
  log_and_alarm:
    do:
      - for: post in Post
        name: each_post
        do:
          - create: Log
      - create: Alarm
  # The loop writes nothing that `no_alarm` reads, but decides what does.
  alarm_if_logged:
    do:
      - for: post in Post
        name: each_post
        do:
          - create: Log
      - if: some Log
        then:
          - create: Alarm
