# shellcheck shell=bash
# shellcheck disable=SC2034 # the scripts that source this use its variables
# Which node this is. Each script runs once on every node, node1 first, and may be run again.

NODE=${NODE:-1}
NODES=${NODES:-1}
KUBERNETES=${KUBERNETES:-1.32.3}
SUBNET=${KUBEFAULT_SUBNET:-192.168.56}
# What was handed in, and so need not be fetched: bin/, images/ and snaps/.
PAYLOAD=/opt/kubefault

IFS=. read -r _ MINOR _ <<<"$KUBERNETES"

# address_of NUMBER
address_of() {
    echo "$SUBNET.$((10 + $1))"
}

# pod_subnet_of NUMBER
pod_subnet_of() {
    echo "10.244.$(($1 - 1)).0/24"
}

NODE_IP=$(address_of "$NODE")
API_IP=$(address_of 1)

die() {
    echo "node$NODE: $*" >&2
    exit 1
}

# wait_until SECONDS COMMAND...
wait_until() {
    local deadline=$((SECONDS + $1))
    until "${@:2}"; do
        ((SECONDS < deadline)) || die "gave up after $1 s on: $2"
        sleep 1
    done
}

# updated FILE: writes the standard input there, and fails if the file had that content already.
updated() {
    local content
    content=$(cat)
    [[ ! -e $1 || $(<"$1") != "$content" ]] || return 1
    { mkdir -p "${1%/*}" && echo "$content" >"$1"; } || die "cannot write $1"
}

# ensure_line FILE LINE
ensure_line() {
    grep -qsxF -- "$2" "$1" || printf '\n%s\n' "$2" >>"$1"
}

# use_kubeconfig FILE
use_kubeconfig() {
    mkdir -p /root/.kube
    ln -sf "$1" /root/.kube/config
}
