entities:
  User: {fields: {nickname: value}}
  Post: {fields: {author: {type: User, inverse: posts}}}
actions:
  publish:
    params: {user: User}
    do:
      - {create: Post, with: {author: user}}
