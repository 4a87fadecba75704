# Copy this job into .gitlab-ci.yml, and fill in the first two variables.
coexec:
  image: rust:1
  variables:
    COEXEC_REPOSITORY: https://HOST/OWNER/coexec.git
    COEXEC_COMMIT: COMMIT
    COEXEC_Z3_HOME: $CI_PROJECT_DIR/.coexec
  cache:
    key: coexec-$COEXEC_COMMIT-$CI_JOB_NAME_SLUG
    paths: [.coexec]
    when: always
  before_script:
    # The build fetches Z3 with pip. A cached binary is rebuilt if it doesn't start.
    - |
      if ! .coexec/bin/coexec --version; then
        apt-get update
        apt-get install --yes python3-pip
        cargo install --locked --force --root .coexec --git "$COEXEC_REPOSITORY" --rev "$COEXEC_COMMIT" coexec
      fi
  script:
    # With `parallel: N` on this job, each copy takes one shard.
    - >
      .coexec/bin/coexec check specs --baseline coexec-baseline.yaml --cache .coexec/verdicts
      --shard "${CI_NODE_INDEX:-1}/${CI_NODE_TOTAL:-1}"
      --report junit=coexec.xml --report html=coexec.html
  artifacts:
    when: always
    paths: [coexec.html]
    reports:
      junit: coexec.xml
