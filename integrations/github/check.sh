#!/usr/bin/env bash
# The action's check. Its inputs come as variables, so that none of them is ever read as shell code.
set -euo pipefail

declare -a arguments=(check --format github)
[ -z "${INPUT_APP:-}" ] || arguments[0]=scan
[ -z "${INPUT_BASELINE:-}" ] || arguments+=("--baseline=$INPUT_BASELINE")
[ -z "${INPUT_SARIF:-}" ] || arguments+=("--report=sarif=$INPUT_SARIF")
[ -z "${INPUT_SHARD:-}" ] || arguments+=("--shard=$INPUT_SHARD")
[ -z "${INPUT_TIMEOUT:-}" ] || arguments+=("--timeout=$INPUT_TIMEOUT")
[ -z "${INPUT_BUDGET:-}" ] || arguments+=("--budget=$INPUT_BUDGET")
[ -z "${COEXEC_VERDICTS:-}" ] || arguments+=("--cache=$COEXEC_VERDICTS")
arguments+=(--)
while read -r path; do
    [ -z "$path" ] || arguments+=("$path")
done <<<"${INPUT_APP:-$INPUT_PATHS}"

exec "$COEXEC" "${arguments[@]}"
