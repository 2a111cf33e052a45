# shellcheck shell=bash
# The pod is known by its UID, since a StatefulSet gives the name to its successor.

prepare() {
    about_the_pod '{.metadata.name}' >"$STATE/name"
    [[ -s $STATE/name ]] || fail "the API has no such pod; a static pod is removed with its file"
}

inject() {
    local name options path
    name=$(<"$STATE/name") path=/api/v1/namespaces/$NAMESPACE/pods/$(<"$STATE/name")
    options="{\"preconditions\":{\"uid\":\"$POD_UID\"}${GRACE_PERIOD:+,\"gracePeriodSeconds\":$GRACE_PERIOD}}"
    if [[ $HOW == evict ]]; then
        printf '{"apiVersion":"policy/v1","kind":"Eviction","metadata":{"name":"%s"},"deleteOptions":%s}' \
            "$name" "$options" | kubectl create --raw "$path/eviction" -f -
    else
        kubectl delete --raw "$path" -f - <<<"$options"
    fi >/dev/null
}

landed() {
    local seen
    seen=$(about_the_pod 'there {.metadata.deletionTimestamp}') || exit 2
    case $seen in
    '') echo "$(<"$STATE/name") is gone" ;;
    'there ') echo "$(<"$STATE/name") is not being deleted" && return 1 ;;
    *) echo "$(<"$STATE/name") is Terminating" ;;
    esac
}

about_the_pod() {
    kubectl -n "$NAMESPACE" get pods -o "jsonpath={range .items[?(@.metadata.uid==\"$POD_UID\")]}$1{end}"
}
