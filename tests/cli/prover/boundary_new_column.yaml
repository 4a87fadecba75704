# The new version adds a column that nothing touches.
entities:
  User:
  Post: {fields: {author: {type: User, inverse: posts}}}
actions:
  publish:
    params: {user: User}
    do:
      - {create: Post, with: {author: user}}
