- id: coexec
  name: coexec
  description: Prove that the actions in your specs keep their invariants
  language: rust
  entry: coexec check
  args: [specs]
  # A changed file may be a fragment or the baseline, so all the specs are checked.
  pass_filenames: false
  files: \.ya?ml$
- id: coexec-scan
  name: coexec scan
  description: Find the ways in which a Rails application can break its data
  # The program that is on the path, as a wheel installs it, so that nothing is built.
  language: system
  entry: coexec scan
  pass_filenames: false
  files: \.(rb|rake|sql|ya?ml)$
