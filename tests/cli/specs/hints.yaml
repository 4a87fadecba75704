entities:
  Job:
    fields: {first: bool}
actions:
  unaided:
    ensures:
      few_are_first: count(filter(j in Job | j.first)) <= 2
    do:
      - set: Job.first = false
      - let: newest = none(Job)
      - let: older = none(Job)
      - for: job in Job
        do:
          - set: older.first = false
          - set: older = newest
          - set: newest = job
          - set: job.first = true
  hinted:
    ensures:
      few_are_first: count(filter(j in Job | j.first)) <= 2
    do:
      - set: Job.first = false
      - let: newest = none(Job)
      - let: older = none(Job)
      - for: job in Job
        invariants:
          only_the_last_two: filter(j in Job | j.first) in newest + older
        do:
          - set: older.first = false
          - set: older = newest
          - set: newest = job
          - set: job.first = true
  misled:
    ensures:
      few_are_first: count(filter(j in Job | j.first)) <= 2
    do:
      - set: Job.first = false
      - let: newest = none(Job)
      - let: older = none(Job)
      - for: job in Job
        invariants:
          only_the_last_two: filter(j in Job | j.first) in newest + older
        do:
          - set: older = newest
          - set: newest = job
          - set: job.first = true
