# shellcheck shell=bash
mapfile -t each <<<"$FLAGS"
add_kubelet_flags "${each[@]}"
needs_restart kubelet
