entities:
  User:
    fields:
      team: {type: Team, inverse: users, on_delete: dangle, at: ../app/models/user.rb:2}
  Team:
  Post:
    fields:
      author: {type: User, inverse: posts, on_delete: dangle, at: ../app/models/post.rb:2}
invariants:
  posts_have_authors: {that: forall p in Post | some p.author, at: ../app/models/post.rb:3}
procedures:
  destroy_user:
    at: ../app/models/user.rb:1
    params: {user: User}
    unread:
      - {at: ../app/models/user.rb:9, what: a call of `purge`}
    do:
      - for: post in user.posts
        at: ../app/models/user.rb:3
        do:
          - delete: post
      - delete: user
actions:
  User.destroy:
    at: ../app/models/user.rb:1
    destroys: User
    params: {user: User}
    do:
      - call: destroy_user(user)
  TeamsController#destroy:
    at: ../app/controllers/admin/teams_controller.rb:4
    params: {team: Team}
    do:
      - for: user in team.users
        at: ../app/controllers/admin/teams_controller.rb:5
        do:
          - maybe:
              - call: destroy_user(user)
            approximates: an unknown condition
            at: ../app/controllers/admin/teams_controller.rb:6
      - delete: team
        at: ../app/models/team.rb:12
  JobsController#create:
    at: ../app/controllers/jobs_controller.rb:2
    unread:
      - {at: ../app/controllers/jobs_controller.rb:3, what: raw SQL}
      - {at: ../app/controllers/jobs_controller.rb:4, what: raw SQL}
    do: []
