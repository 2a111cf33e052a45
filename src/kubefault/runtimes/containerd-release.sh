# shellcheck shell=bash

# fetch_runtime VERSION FOLDER: upstream's programs, checked. A bare minor means its newest release.
fetch_runtime() (
    set -eo pipefail
    local source=${KUBEFAULT_CONTAINERD_RELEASES:-https://github.com/containerd/containerd}
    local version=$1 archive get=(curl -fsSL --connect-timeout 15 --speed-time 60 --retry 2)
    [[ -z ${KUBEFAULT_PROXY:-} ]] || get+=(--proxy "$KUBEFAULT_PROXY")
    if [[ $version != *.*.* ]]; then
        version=$("${get[@]}" "$source/info/refs?service=git-upload-pack" | tr -d '\0' |
            sed -n "s|.*refs/tags/v\(${1//./\\.}\.[0-9]*\)$|\1|p" | sort -V | tail -n 1)
        [[ -n $version ]] || { echo "$source has no release $1" >&2 && exit 1; }
    fi
    archive=containerd-$version-linux-$(dpkg --print-architecture).tar.gz
    mkdir -p "$2"
    cd "$2"
    "${get[@]}" --remote-name-all "$source/releases/download/v$version/$archive"{,.sha256sum}
    sha256sum --check --quiet "$archive.sha256sum" >&2
    tar -xzf "$archive" --strip-components=1
    rm "$archive"{,.sha256sum}
)
