# A user leaves all their teams. Tasks go only to members, and a team has a lead.
entities:
  User:
  Team:
    fields:
      members: {type: set User, inverse: teams}
      lead: {type: User, required: true}
  Task:
    fields:
      team: {type: Team, required: true, inverse: tasks, on_delete: cascade}
      assignee: {type: User, inverse: assigned}
invariants:
  lead_is_a_member: forall t in Team | t.lead in t.members
  assignee_is_a_member: forall t in Task | t.assignee in t.team.members
actions:
  # Hands over the lead, but forgets the tasks.
  leave:
    params: {user: User}
    do:
      - for: team in user.teams
        do:
          - set: team.members -= user
          - if: team.lead == user
            then:
              - pick: heir in team.members
              - set: team.lead = heir
  leave_fixed:
    params: {user: User}
    do:
      - for: team in user.teams
        do:
          - set: team.members -= user
          - if: no team.members
            then:
              - delete: team
            else:
              - if: team.lead == user
                then:
                  - pick: heir in team.members
                  - set: team.lead = heir
              - for: task in team.tasks & user.assigned
                do:
                  - set: task.assignee = team.lead
    ensures:
      has_left: no user.teams and no user.assigned
