# A coexec spec: your tables, the rules that their rows obey, and the code that changes them.
# This one has a bug, which `coexec check` finds. Its fix is in a comment below.
version: 1

# Tables. Leave out the columns that no rule depends on.
entities:
  User:
  Task:
    fields:
      assignee: {type: User, inverse: tasks}  # a nullable foreign key; `user.tasks` goes back
      done: bool

# Rules that must hold between transactions. `some` is like IS NOT NULL.
invariants:
  open_tasks_are_assigned: forall t in Task | t.done or some t.assignee

# Transactions, such as request handlers and jobs.
actions:
  remove_user:
    params: {user: User}
    do:
      # To refuse a user who has open tasks, uncomment the next line.
      # - require: forall t in user.tasks | t.done
      - delete: user
