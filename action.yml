name: coexec
description: Prove that your transactions keep your data's invariants, and annotate those that don't
inputs:
  app:
    description: The folder of a Rails application to scan, in place of `paths`
    default: ""
  wheel:
    description: A wheel of coexec for pip to install, so that nothing is built; a path, a URL or a requirement
    default: ""
  paths:
    description: Spec files and folders, one on each line
    default: specs
  baseline:
    description: A baseline file, whose findings don't fail the step
    default: ""
  sarif:
    description: A file to write a SARIF report to
    default: ""
  shard:
    description: Only one part of the work, as in 2/4
    default: ""
  timeout:
    description: The time limit for each check, as in 30s
    default: ""
  budget:
    description: The time limit for all the checks together, as in 5m
    default: ""
runs:
  using: composite
  steps:
    - name: Install the wheel
      if: inputs.wheel != ''
      shell: bash
      env:
        WHEEL: ${{ inputs.wheel }}
      run: python3 -m venv "$RUNNER_TEMP/coexec" && "$RUNNER_TEMP/coexec/bin/pip" install -- "$WHEEL"
    - name: Identify the build
      if: inputs.wheel == ''
      id: build
      shell: bash
      run: '"$GITHUB_ACTION_PATH/integrations/github/cache-key.sh" >> "$GITHUB_OUTPUT"'
    - name: Restore the build
      if: inputs.wheel == ''
      id: cache
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/coexec
        key: ${{ steps.build.outputs.key }}
    - name: Build coexec
      if: inputs.wheel == '' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      # Here, a toolchain file or Cargo configuration in the user's repository has no say.
      working-directory: ${{ github.action_path }}
      env:
        COEXEC_PINNED_Z3: "1"
        COEXEC_Z3_HOME: ${{ runner.temp }}/coexec
      run: cargo install --locked --path . --root "$RUNNER_TEMP/coexec"
    # Saved now, since a cache that is saved after the job is lost whenever the check fails.
    - name: Save the build
      if: inputs.wheel == '' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/coexec
        key: ${{ steps.build.outputs.key }}
    - name: Restore the verdicts
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/coexec-verdicts
        key: coexec-verdicts-${{ inputs.shard }}-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: coexec-verdicts-${{ inputs.shard }}-
    - name: Check the specs
      shell: bash
      env:
        COEXEC: ${{ runner.temp }}/coexec/bin/coexec
        INPUT_APP: ${{ inputs.app }}
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_SARIF: ${{ inputs.sarif }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_TIMEOUT: ${{ inputs.timeout }}
        INPUT_BUDGET: ${{ inputs.budget }}
        COEXEC_VERDICTS: ${{ runner.temp }}/coexec-verdicts
      run: '"$GITHUB_ACTION_PATH/integrations/github/check.sh"'
    - name: Save the verdicts
      if: always()
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/coexec-verdicts
        key: coexec-verdicts-${{ inputs.shard }}-${{ github.run_id }}-${{ github.run_attempt }}
