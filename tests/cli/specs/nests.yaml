entities:
  Team:
  Member:
    fields:
      team: {type: Team, inverse: members}
      leads: bool
invariants:
  one_leader: forall t in Team | lone filter(m in t.members | m.leads)
actions:
  elect_in_each_team:
    do:
      - for: team in Team
        do:
          - for: member in team.members
            do:
              - if: not team.members.leads
                then:
                  - set: member.leads = true
  depose_in_one_team:
    do:
      - let: done = false
      - for: team in Team
        do:
          - if: not done
            then:
              - set: done = true
              - for: member in team.members
                do:
                  - set: member.leads = false
