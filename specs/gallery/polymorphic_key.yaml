# A polymorphic column can't have a foreign key, so nothing cleans up after a cascade.
entities:
  Post:
  Comment:
    fields:
      post: {type: Post, required: true, inverse: comments, on_delete: cascade}
  Notification:
    fields:
      subject: {type: Post | Comment, inverse: notifications, on_delete: dangle}
actions:
  # The database deletes the comments, and their notifications stay behind.
  destroy_posts:
    params: {posts: set Post}
    do:
      - for: post in posts
        do:
          - delete: post.notifications
          - delete: post
  destroy_posts_fixed:
    params: {posts: set Post}
    do:
      - for: post in posts
        do:
          - for: subject in post + post.comments
            do:
              - delete: subject.notifications
          - delete: post
