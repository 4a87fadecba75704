# A violation beside a lookup table that has nothing to do with it.
entities:
  Plan:
  Tag:
    fields:
      name: {type: value, required: true}
  Post:
    fields:
      tags: {type: set Tag, inverse: posts}
invariants:
  three_plans: count(Plan) == 3
constraints:
  name_is_unique: forall a in Tag, b in Tag | a.name == b.name implies a == b
actions:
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
