# shellcheck shell=bash
# Conditions that run the script which the lab ran, and paths that begin with a pod.

# probe NAME SCRIPT [VARIABLE=VALUE]... -- [COMPARISON VALUE]...
probe() {
    local name=$1 script=$2 variables=(${FOUND_OUT:+"$FOUND_OUT"}) status
    shift 2
    while [[ $1 != -- ]]; do
        variables+=("$1")
        shift
    done
    there in_bash 30 "$(<"$WORK/$script")" "${variables[@]}" >"$HERE/probe.out" 2>"$HERE/probe.err"
    status=$?
    if ((status == 124 || status == GAP)) || is_silence $status; then return "$GAP"; fi
    ((status <= 1)) || unknowable "$(<"$HERE/probe.err")" || return
    grep -q '^doubt: ' "$HERE/probe.err" || : >"$SEEN/$name.spelt-right"
    rm -f "$HERE/objection.$name"
    [[ -e $SEEN/$name.spelt-right ]] || object_to "$name" "$(<"$HERE/probe.err")"
    ((status == 0)) || return 1
    judge probe_answer file "$HERE/probe.out" "${@:2}"
}

# with_address_of NODE PROBE...
with_address_of() {
    local name=${1^^}_NAME noted=$SEEN/$1.address
    [[ -s $noted ]] || list nodes '{.metadata.name} {.status.nodeInfo.bootID} {.status.addresses[?(@.type=="InternalIP")].address}' |
        awk -v name="${!name}" '$1 == name {print $3}' >"$noted"
    [[ -s $noted ]] || return "$GAP"
    FOUND_OUT=ADDRESS=$(<"$noted") "${@:2}"
}

# in_pods OBJECTS VOLUME BELOW ONE_IS_ENOUGH PROBE...: otherwise all must pass.
in_pods() {
    local places place status
    local -A got=()
    about "$1" write_pod_paths volume "$2" below "$3" to "$HERE/places" || {
        status=$?
        cp "$HERE/places" "$HERE/why" 2>/dev/null
        return $status
    }
    mapfile -t places <"$HERE/places"
    for place in "${places[@]:-}"; do
        [[ -n $place ]] && FOUND_OUT=PLACE=${place#* } on "${place%% *}" "${@:5}"
        got[$?]=1
    done
    for status in $((1 - $4)) "$UNREADABLE" "$GAP" "$4"; do
        [[ -z ${got[$status]:-} ]] || return "$status"
    done
    return "$UNREADABLE"
}

# pod_path OBJECTS VOLUME BELOW: for a fault. If there is none, one at which no fault can land.
pod_path() {
    local places=()
    judge write_pod_paths objects "$1" volume "$2" below "$3" living 1 to "$SEEN/places" &&
        mapfile -t places <"$SEEN/places"
    if [[ ${#places[@]} == 1 && ${places[0]} == "$TARGET "* ]]; then
        echo "${places[0]#* }"
    else
        echo "the fault needs the path of one $1 on $TARGET, and found: $(cat "$SEEN/places" 2>/dev/null)" >&2
        echo /dev/null/no-such-pod
    fi
}
