# Findings that don't fail `coexec check --baseline`. Give any entry a `reason`:
# `--write-baseline` keeps reasons, but not comments.
version: 1
baseline:
  - spec: elsewhere.yaml
    action: "a: b"
    loop: each
    verdict: interfering
  - spec: forum.yaml
    action: destroy_user_only
    property: post_has_author
    verdict: violated
    id: "ba1cfe043d916a80"
    reason: "see #12"
  - spec: forum.yaml
    action: destroy_user_too_early
    property: post_has_author
    verdict: violated
    id: "ac9fb81404d776be"
