# shellcheck shell=bash
# Running the lab's set-up steps on $TARGET. They are not undone, so each leaves a mark in $SET_UP.
SET_UP=/var/lib/kubefault/set-up BESIDE=$(dirname -- "$0")

# keep NAME MODE: the standard input, as a script or an input of the set-up.
keep() {
    put "$WORK/setup/$1" "$2" || cannot_tell "cannot write $WORK/setup/$1"
}

# setup_step KEY DIGEST [VARIABLE=VALUE...]
setup_step() {
    local inputs=$SET_UP/inputs/$1
    if there grep -qsx "$2" "$SET_UP/$1.done"; then
        say "$TARGET has its $1 already"
        return
    fi
    say "applying $1 on $TARGET"
    if ! { packed_inputs "$1" | send unpack_inputs "$inputs" && with_library "$1" "${@:3}" &&
        there rm -rf "$inputs" && send put "$SET_UP/$1.done" 644 <<<"$2"; }; then
        cannot_tell "$1 failed on $TARGET"
    fi
}

# A step that has no folder in $WORK has an archive beside this script.
packed_inputs() {
    if [[ -d $WORK/setup/$1 ]]; then tar -c -C "$WORK/setup/$1" .; else cat "$BESIDE/inputs/$1.tar"; fi
}

unpack_inputs() {
    rm -rf "$1" && mkdir -p "$1" && tar -xm -C "$1"
}

# with_library KEY [VARIABLE=VALUE...]: in a shell of its own, which its `set -e` and `die` may end.
with_library() {
    there in_bash 1800 "$(cat "$WORK/setup/library.sh" "$WORK/setup/$1.sh")" "INPUTS=$SET_UP/inputs/$1" \
        "NODE=${TARGET#node}" "NODES=$NODES" "KUBERNETES=$KUBERNETES" "${@:2}"
}

# What asks for a restart stays until one has succeeded.
restart_what_has_changed() {
    with_library restart || cannot_tell "$TARGET does not start with its new settings"
    there rm -rf "$SET_UP/inputs"
    # A power cut is not to lose the set-up.
    there sync
    retry 300 api_is_ready || cannot_tell "the API server has not come back"
}

await_ready_nodes() {
    retry 300 kubectl wait --for=condition=Ready nodes --all --timeout=20s >/dev/null ||
        cannot_tell "not every node is Ready after the set-up"
}

# needs_beside FILE
needs_beside() {
    [[ -r $BESIDE/$1 ]] || cannot_tell "copy $1 from the export to $BESIDE/$1"
}

# needs_kernel_argument ARGUMENT
needs_kernel_argument() {
    there grep -qwF -- "$1" /proc/cmdline || cannot_tell "boot $TARGET with $1"
}

# has_runtime VERSION: a bare minor means any of its releases.
has_runtime() {
    local name=${TARGET^^}_NAME found
    found=$(list "nodes --field-selector metadata.name=${!name}" '{.status.nodeInfo.containerRuntimeVersion}')
    [[ ${found#*://} =~ ^v?"$1"([^0-9]|$) ]]
}

# What the Vagrantfile has applied before the install is part of the node, and is not looked for.
ensure_not_set_up() {
    on_each_node there test ! -e "$SET_UP/begun" ||
        cannot_tell "the control must run first: the set-up is the fault, and it is never undone"
}
