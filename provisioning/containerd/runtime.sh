# shellcheck shell=bash
# containerd, as a distro's script needs it. Another runtime has a file of this name in its folder.

# shellcheck disable=SC2034 # the scripts that source this use them
RUNTIME_UNIT=${RUNTIME_UNIT:-containerd.service}
RUNTIME_SOCKET=${RUNTIME_SOCKET:-/run/containerd/containerd.sock}

ensure_runtime() {
    ensure_packages containerd runc
}

# start_runtime CNI_CONF_DIR: as the system's own service, with the systemd cgroup driver.
start_runtime() {
    write_registry_mirror /etc/containerd/certs.d
    if [[ -n $PROXY ]]; then
        proxy_variables >/etc/containerd/proxy.env
        updated /etc/systemd/system/containerd.service.d/proxy.conf \
            <<<$'[Service]\nEnvironmentFile=/etc/containerd/proxy.env' || true
    fi
    systemctl enable containerd.service
    if runtime_config true "$1" | updated /etc/containerd/config.toml; then
        systemctl restart containerd.service
    fi
}

# runtime_config SYSTEMD_CGROUP CNI_CONF_DIR: always the whole file, because the defaults vary. It is
# of version 2, which every release from 1.6 on reads, so that one can take the place of another.
runtime_config() {
    local pause=registry.k8s.io/pause:3.10 cri='plugins."io.containerd.grpc.v1.cri"'
    [[ ! -e $PAYLOAD/images/workload/pause.tar ]] || pause=localhost/pause:lab
    cat <<EOF
version = 2

[$cri]
  sandbox_image = "$pause"

[$cri.registry]
  config_path = "/etc/containerd/certs.d"

[$cri.cni]
  bin_dir = "$(cni_plugins_folder)"
  conf_dir = "$2"

[$cri.containerd.runtimes.runc]
  runtime_type = "io.containerd.runc.v2"

[$cri.containerd.runtimes.runc.options]
  SystemdCgroup = $1
EOF
}

# write_registry_mirror DIRECTORY: containerd reads it at each pull.
write_registry_mirror() {
    local registry
    [[ -n ${KUBEFAULT_REGISTRY_MIRROR:-} ]] || return 0
    for registry in docker.io quay.io registry.k8s.io; do
        mkdir -p "$1/$registry"
        printf 'server = "%s"\n\n[host."%s"]\n' "$KUBEFAULT_REGISTRY_MIRROR"{,} >"$1/$registry/hosts.toml"
    done
}

# import_images PATTERN...: those that were handed in, below $PAYLOAD/images.
import_images() {
    local pattern
    for pattern; do
        compgen -G "$PAYLOAD/images/$pattern" || true
    done | xargs -rd '\n' -n 1 -P "$(nproc)" ctr -a "$RUNTIME_SOCKET" -n k8s.io images import >/dev/null
}

# tag_image NAME ANOTHER_NAME
tag_image() {
    ctr -a "$RUNTIME_SOCKET" -n k8s.io images tag --force "$1" "$2" >/dev/null
}
