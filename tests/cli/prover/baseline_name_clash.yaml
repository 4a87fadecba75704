# An invariant that is named like the assert which guards a call.
entities:
  Post:
    fields: {draft: Post, live: bool}
    methods:
      publish: {do: []}
invariants:
  publish.has_receiver: not Post.live
actions:
  go:
    params: {p: Post}
    do:
      - call: p.draft.publish()
      - set: p.live = true
