# shellcheck shell=bash
ensure_kubelet_config
merged=$(any_kubectl patch --local -f "$KUBELET_CONFIG_FILE" -o json --type merge --patch-file "$INPUTS/patch.json")
echo "$merged" >"$KUBELET_CONFIG_FILE"
needs_restart kubelet
