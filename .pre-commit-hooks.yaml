- id: coexec
  name: coexec
  description: Prove that the actions in your specs keep their invariants
  language: rust
  entry: coexec check
  args: [specs]
  # A changed file may be a fragment or the baseline, so all the specs are checked.
  pass_filenames: false
  files: \.ya?ml$
