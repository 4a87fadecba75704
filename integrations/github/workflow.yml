# Copy this to .github/workflows/coexec.yml, and replace OWNER/coexec@REF.
name: coexec
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    permissions:
      actions: read
      contents: read
      security-events: write
    steps:
      - uses: actions/checkout@v4
      - uses: OWNER/coexec@REF
        with:
          paths: specs
          baseline: coexec-baseline.yaml
          sarif: coexec.sarif
      # Optional: it needs code scanning to be enabled. The annotations don't.
      - uses: github/codeql-action/upload-sarif@v4
        if: ${{ !cancelled() && hashFiles('coexec.sarif') != '' }}
        with:
          sarif_file: coexec.sarif
