#!/usr/bin/env bash
# Prints the action's cache key. `hashFiles` can't see an action's own files.
set -euo pipefail
cd "$(dirname "$0")/../.."

digest=$({
    # The binary depends on the system's C library, and finds Z3 by an absolute path.
    echo "${ImageOS:-} $RUNNER_TEMP"
    find Cargo.toml Cargo.lock build src -type f | LC_ALL=C sort | git hash-object --stdin-paths
} | git hash-object --stdin)
echo "key=coexec-$RUNNER_OS-$RUNNER_ARCH-$digest"
