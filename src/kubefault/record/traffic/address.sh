# shellcheck shell=bash
# Prints the address of $HOST: a node, a Service or a pod. It is looked up once, and not through
# DNS, so that an outage of DNS is not taken for one of the server.
if [[ $HOST =~ ^[0-9.]+$ ]]; then
    echo "$HOST"
    exit
fi
IFS=. read -r name namespace _ <<<"$HOST"
places='{range .items[*]}{.spec.clusterIP} {.status.podIP} {.status.addresses[?(@.type=="InternalIP")].address} {end}'
address_of() {
    kubectl -n "${namespace:-default}" get "$1" --field-selector "metadata.name=$2" -o "jsonpath=$places" |
        grep -Eo '[0-9]+(\.[0-9]+){3}' | head -n 1 | grep .
}
address_of services,pods,nodes "$name" && exit
[[ $HOST == *.* ]] && address_of nodes "$HOST" && exit # a real node's name may have dots
echo "there is no Service, pod or node $name with an address in the namespace ${namespace:-default}" >&2
exit 1
