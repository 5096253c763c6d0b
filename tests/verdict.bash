# shellcheck shell=bash
# What the checks against outside data share: a scratch folder, and the count of verdicts.
# shellcheck source=scripts/local-mpi.sh
source "$(dirname "${BASH_SOURCE[0]}")/../scripts/local-mpi.sh"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
passed=0 failed=0 data=

verdict() {
    if [[ $1 == true ]]; then passed=$((passed + 1)); else failed=$((failed + 1)); fi
    printf '%-6s %s\n' "$([[ $1 == true ]] && echo ok || echo FAILED)" "${2//$data\//}"
}

conclude() {
    echo "$passed passed, $failed failed"
    ((failed == 0 && passed > 0))
}
