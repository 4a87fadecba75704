AllCops:
  TargetRubyVersion: 3.1
  DisabledByDefault: true
  NewCops: disable
  SuggestExtensions: false
  # The applications under `tests/rails` are input, and some are odd on purpose.
  Include:
    - src/**/*.rb
    - tests/rails/*.rb
    - tests/rails/conformance/**/*.rb
    - tests/rails/routes/*.rb

Lint:
  Enabled: true

Layout:
  Enabled: true

# It takes the type annotations, which start with `#:`, for mistakes.
Layout/LeadingCommentSpace:
  Enabled: false

Layout/LineLength:
  Max: 120

# The prelude's classes keep only the state that matters to the store.
Lint/MissingSuper:
  Enabled: false

# The prelude declares Ruby's own exceptions.
Lint/InheritException:
  Enabled: false
