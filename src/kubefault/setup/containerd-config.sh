# shellcheck shell=bash
change_containerd_config "$VERSION" "$INPUTS/changes.tsv"
needs_restart runtime
