# It names each entity, field and inverse of blog.yaml.
include: [blog.yaml]
never_deleted: [Reader]
may_dangle: [Subscription.reader]
invariants:
  only_published_posts_have_comments: forall c in Comment | some c.post implies c.post.published
  titles_differ: forall u in User, a in u.posts, b in u.posts | a.title == b.title implies a == b
  comments_have_a_host: forall p in Post | some p.comments implies some p.user
  one_daily_digest: forall r in Reader | lone filter(s in r.subscriptions | s.daily)
  followed_tags_have_names: forall t in Tag | some t.subscriptions.reader implies some t.name
actions:
  unsubscribe:
    params: {tag: Tag}
    do:
      - delete: filter(s in Subscription | s.tag == tag)
