# shellcheck shell=bash
[[ -d $INPUTS/programs ]] || fetch_runtime "$VERSION" "$INPUTS/programs"
install_runtime "$INPUTS/programs"
needs_restart runtime
