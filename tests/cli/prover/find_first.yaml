# The loop invariant that `by_method` needs is about its method's result.
entities:
  Job:
  Worker:
    fields: {pool: {type: Pool, inverse: workers}, job: Job}
  Pool:
    methods:
      first_idle:
        returns: Worker
        do:
          - for: w in self.workers
            do:
              - if: no w.job
                then: [return: w]
actions:
  by_method:
    params: {p: Pool}
    do:
      - {call: p.first_idle(), as: found}
      - {assert: no found.job, name: is_idle}
  inline:
    params: {p: Pool}
    do:
      - let: found = none(Worker)
      - for: w in p.workers
        do:
          - if: no w.job
            then: [set: found = w]
      - {assert: no found.job, name: is_idle}
