coupling:
  own_posts_only: forall u in User | u.feed.post in u.posts
