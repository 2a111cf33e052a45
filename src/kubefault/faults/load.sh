# shellcheck shell=bash
# With a FOLDER, the load is on its disk, and otherwise on the CPUs.

prepare() {
    [[ -z ${FOLDER:-} || -d $FOLDER ]] || fail "there is no folder $FOLDER"
}

inject() {
    local work='while :; do :; done'
    if [[ -n ${FOLDER:-} ]]; then
        mkdir -- "$FOLDER/.$(load_unit)"
        # shellcheck disable=SC2016
        work='while dd if=/dev/zero of="$INTO/$BASHPID" bs=1M count=16 conv=notrunc oflag=dsync status=none; do :; done'
    fi
    echo "for _ in {1..$WORKERS}; do $work & done; wait" >"$STATE/work"
    systemd-run --quiet --collect --unit "$(load_unit)" -p CPUWeight="${WEIGHT:-100}" -p KillSignal=SIGKILL \
        --setenv INTO="${FOLDER:-}/.$(load_unit)" bash "$STATE/work"
}

landed() {
    local before
    systemctl is-active --quiet "$(load_unit)" || { echo "there is no load" && return 1; }
    before=$(work_done)
    wait_until 30 has_worked_since "$before" || { echo "the load does no work" && return 1; }
    if [[ -n ${FOLDER:-} ]]; then
        echo "$(($(work_done) >> 20)) MiB have been written to $FOLDER"
    else
        echo "$WORKERS processes have taken $(($(work_done) / 1000000)) ms of CPU time"
    fi
}

undo() {
    ! systemctl is-active --quiet "$(load_unit)" || systemctl stop "$(load_unit)"
    [[ -z ${FOLDER:-} ]] || rm -rf -- "$FOLDER/.kubefault-load-${STATE##*[/.]}"
}

load_unit() {
    echo "kubefault-load-${STATE##*[/.]}"
}

# A process's counters take in those of its children that have ended.
work_done() {
    local counters
    if [[ -n ${FOLDER:-} ]]; then
        mapfile -t counters < <(pgrep --parent "$(unit_property "$(load_unit)" MainPID)" | sed 's|.*|/proc/&/io|')
        awk '$1 == "write_bytes:" {sum += $2} END {printf "%.0f", sum}' /dev/null "${counters[@]}"
    else
        unit_property "$(load_unit)" CPUUsageNSec
    fi
}

has_worked_since() {
    (($(work_done) > $1))
}
