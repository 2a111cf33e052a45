# shellcheck shell=bash
read -ra rivals <<<"$RIVAL_FLAGS"
ensure_kubelet_config "${rivals[@]}"
# MicroK8s's wrapper puts this flag back at each start.
[[ -z $RESOLV_CONF ]] || add_kubelet_flags "--resolv-conf=$RESOLV_CONF"
merged=$(any_kubectl patch --local -f "$KUBELET_CONFIG_FILE" -o json --type merge --patch-file "$INPUTS/patch.json")
echo "$merged" >"$KUBELET_CONFIG_FILE"
needs_restart kubelet
