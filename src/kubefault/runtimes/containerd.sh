# shellcheck shell=bash
# What set-up steps ask of containerd. `fetch_runtime` is in containerd-release.sh.

# install_runtime FOLDER: in place of the system's own programs, which bring the unit and runc.
install_runtime() {
    ensure_packages containerd runc
    apt-mark hold containerd >/dev/null
    install -m755 -t /usr/bin "$1"/{containerd,containerd-shim-runc-v2,ctr}
    grep -q peer=runc /usr/bin/containerd || unlabel_oci_runtimes
}

# AppArmor 4 gives each a label, from which an older containerd's containers accept no signal.
unlabel_oci_runtimes() {
    local profile
    for profile in /etc/apparmor.d/{runc,crun}; do
        [[ -e $profile ]] || continue
        apparmor_parser --remove "$profile" 2>/dev/null || true # it may not be loaded
        mkdir -p /etc/apparmor.d/disable
        ln -sf "$profile" /etc/apparmor.d/disable/
    done
}

# import_image FILE
import_image() {
    gzip -cdf <"$1" | ctr -n k8s.io images import - >/dev/null
}

# push_image FILE: to the lab's registry, on this node. It leaves nothing in the runtime.
push_image() {
    local names
    gzip -cdf <"$1" | ctr -n lab-push images import --no-unpack - >/dev/null
    mapfile -t names < <(ctr -n lab-push images list -q)
    push_from lab-push "${names[@]}"
    ctr -n lab-push images remove --sync "${names[@]}" >/dev/null
}

# push_held_image NAME...: those of them that the node has.
push_held_image() {
    local names
    mapfile -t names < <(ctr -n k8s.io images list -q "${@/#/name==}")
    push_from k8s.io "${names[@]}"
}

push_from() {
    local name
    for name in "${@:2}"; do
        ctr -n "$1" images push --plain-http --platform "linux/$(dpkg --print-architecture)" \
            "127.0.0.1:5000/${name#*/}" "$name" >/dev/null
    done
}

# use_registry URL: for registry.lab, and before any other that has no mirror of its own.
use_registry() {
    local folder=${RUNTIME_CONFIG%/*}/certs.d
    [[ -d $folder ]] || folder=/etc/containerd/certs.d
    mkdir -p "$folder"/{_default,registry.lab}
    printf '[host."%s"]\n' "$1" >"$folder/_default/hosts.toml"
    # containerd 1.7 passes over a file with no [host].
    printf 'server = "%s"\n[host]\n' "$1" >"$folder/registry.lab/hosts.toml"
}

# set_cgroup_driver systemd|cgroupfs
set_cgroup_driver() {
    if [[ $1 == systemd ]]; then set_runc_option SystemdCgroup true; else set_runc_option SystemdCgroup false; fi
}

# set_oci_runtime PROGRAM
set_oci_runtime() {
    set_runc_option BinaryName "\"$(command -v "$1")\""
}

# runtime_complaint JOURNAL_OPTION...: containerd stays up when the kubelet's part of it has failed.
runtime_complaint() {
    grep -m1 -E 'failed to load plugin [^ ]*\.cri' <<<"$(journalctl -q -o cat "$@")"
}

# change_containerd_config VERSION FILE: its lines are a table, a key and a value, with tabs between.
change_containerd_config() {
    local unknown dump
    if (($1 > $(config_version <"$RUNTIME_CONFIG"))); then
        dump=$(effective_config)
        (($1 == $(config_version <<<"$dump"))) || die "containerd_config: this containerd is too old for version $1"
        echo "$dump" >"$RUNTIME_CONFIG"
    elif (($1 < $(config_version <"$RUNTIME_CONFIG"))) && grep -q io.containerd.grpc.v1.cri "$2"; then
        die "containerd_config is of version $1, and $RUNTIME_CONFIG is of a later one"
    fi
    edit_config "$2"
    dump=$(effective_config)
    # What containerd does not know is missing from its dump. A migration moves keys to other tables.
    if (($1 == $(config_version <<<"$dump"))); then
        unknown=$(perl -e "$EDIT_TOML" missing "$2" <<<"$dump")
    else
        unknown=$(perl -e "$EDIT_TOML" missing-anywhere "$2" <<<"$dump")
    fi
    [[ -z $unknown ]] || die "containerd_config: containerd does not know ${unknown//$'\n'/, }"
}

set_runc_option() {
    local plugin=io.containerd.grpc.v1.cri
    (($(config_version <"$RUNTIME_CONFIG") < 3)) || plugin=io.containerd.cri.v1.runtime
    edit_config <(printf 'plugins."%s".containerd.runtimes.runc.options\t%s\t%s\n' "$plugin" "$1" "$2")
}

edit_config() {
    local edited
    edited=$(perl -e "$EDIT_TOML" set "$1" <"$RUNTIME_CONFIG")
    echo "$edited" >"$RUNTIME_CONFIG"
}

config_version() {
    sed -n 's/^version *= *\([0-9]*\).*/\1/p' | grep . || echo 1
}

# By the program that runs, which on a snap is not on PATH.
effective_config() {
    "$(readlink "/proc/$(pgrep -xo containerd)/exe" | sed 's/ (deleted)$//')" --config "$RUNTIME_CONFIG" config dump
}
