# Renaming several tags to one name merges them.
entities:
  Tag:
    fields:
      name: {type: value, required: true}
  Post:
    fields:
      tags: {type: set Tag, inverse: posts}
constraints:
  name_is_unique: forall a in Tag, b in Tag | a.name == b.name implies a == b
actions:
  # A tag that already has the name finds itself, and is merged away.
  rename:
    params: {tags: set Tag, name: value}
    do:
      - for: tag in tags
        do:
          - let: existing = filter(t in Tag | t.name == name)
          - if: some existing
            then:
              - set: tag.posts.tags += existing
              - delete: tag
            else:
              - set: tag.name = name
    ensures:
      posts_follow: forall p in old(tags.posts) | name in p.tags.name
  rename_fixed:
    params: {tags: set Tag, name: value}
    do:
      - for: tag in tags
        do:
          - let: existing = filter(t in Tag - tag | t.name == name)
          - if: some existing
            then:
              - for: post in tag.posts
                do:
                  - set: post.tags += existing
              - delete: tag
            else:
              - set: tag.name = name
    ensures:
      posts_follow: forall p in old(tags.posts) | name in p.tags.name
