# Tagging a post with names typed by the user, who may repeat one.
entities:
  Tag:
    fields:
      name: {type: value, required: true, unique: true}
  Post:
    fields:
      tags: set Tag
actions:
  # Loads the known names once, so a repeated new name is created twice.
  tag_post:
    params: {post: Post, names: list value}
    do:
      - let: known = Tag.name
      - for: name in names
        do:
          - if: name not in known
            then:
              - create: Tag
                with: {name: name}
      - set: post.tags = filter(t in Tag | t.name in names)
  tag_post_fixed:
    params: {post: Post, names: list value}
    do:
      - set: post.tags = none
      - for: name in names
        do:
          - let: found = filter(t in Tag | t.name == name)
          - if: some found
            then:
              - set: post.tags += found
            else:
              - create: Tag
                as: tag
                with: {name: name}
              - set: post.tags += tag
    ensures:
      tagged_as_asked: post.tags.name == names
      no_stray_tags: Tag - old(Tag) in post.tags
