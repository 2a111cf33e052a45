# shellcheck shell=bash
# Everything that comes from the network. A guest that has it all already fetches nothing.

PROXY=${KUBEFAULT_PROXY:-}
UNPROXIED=localhost,127.0.0.1,$SUBNET.0/24,10.0.0.0/8
# What provisioning, the census, the faults and the scenarios run on a node.
# shellcheck disable=SC2034
TOOLS=(apparmor bindfs curl fuse3 iproute2 iptables kexec-tools procps strace)

# proxied COMMAND...
proxied() {
    http_proxy=$PROXY https_proxy=$PROXY no_proxy=$UNPROXIED "$@"
}

# fetch URL [CURL_OPTION...]
fetch() {
    proxied curl -fsSL --connect-timeout 15 --speed-time 60 --retry 2 "$@" || die "cannot fetch $1"
}

apt_get() {
    DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1 proxied apt-get -q -y \
        -o DPkg::Lock::Timeout=300 -o APT::Update::Error-Mode=any --no-install-recommends "$@"
}

is_installed() {
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null) == installed ]]
}

# ensure_packages NAME...
ensure_packages() {
    local package missing=()
    for package; do
        is_installed "$package" || missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0
    apt_get update
    apt_get install "${missing[@]}"
}

# ensure_binaries NAME...: Kubernetes release binaries, in $PAYLOAD/bin.
ensure_binaries() {
    local releases=${KUBEFAULT_DOWNLOADS:-https://dl.k8s.io}/release version=v$KUBERNETES
    local name url file
    for name; do
        file=$PAYLOAD/bin/$name
        [[ ! -x $file ]] || continue
        [[ $version == v*.*.* ]] || version=$(fetch "$releases/stable-$KUBERNETES.txt")
        url=$releases/$version/bin/linux/$(dpkg --print-architecture)/$name
        fetch "$url" --create-dirs -o "$file"
        sha256sum --check --quiet <<<"$(fetch "$url.sha256") $file" || die "$url is damaged"
        chmod 755 "$file"
    done
}

proxy_variables() {
    [[ -z $PROXY ]] || printf '%s\n' HTTP{,S}_PROXY="$PROXY" NO_PROXY="$UNPROXIED"
}

is_offline() {
    [[ -z $PROXY && ! -s /etc/resolv.conf ]]
}

# At its start, and then daily, snapd asks the store for a catalogue. With no network, all its work
# waits 30 s for that to fail. A fresh catalogue spares the first try, and store.access the rest.
start_snapd() {
    ensure_packages snapd
    ! is_offline || install -Dm644 /dev/null /var/cache/snapd/names
    systemctl enable --now snapd.socket snapd.service
    snap wait system seed.loaded
    if is_offline && dpkg --compare-versions "$(dpkg-query -W -f '${Version}' snapd)" ge 2.62; then
        snap set system store.access=offline
    fi
    [[ -z $PROXY ]] || snap set system proxy.http="$PROXY" proxy.https="$PROXY"
    hold_snap_refreshes
}

# A refresh is a fault, and must come only when a scenario asks. Debian 12's snapd has no hold.
hold_snap_refreshes() {
    snap wait system seed.loaded
    if [[ $(snap help refresh) == *--hold* ]]; then
        snap refresh --hold
    fi
    # One that began before the hold is not stopped by it.
    snap watch --last='auto-refresh?' || true
}
