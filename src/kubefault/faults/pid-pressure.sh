# shellcheck shell=bash
# The kubelet counts the PIDs that are left against the lower of pid_max and threads-max.

prepare() {
    cat /proc/sys/kernel/threads-max >"$STATE/original"
    echo $(($(tasks) + LEAVE)) >"$STATE/limit"
    (($(<"$STATE/limit") < $(<"$STATE/original"))) || fail "fewer than $LEAVE are left as it is"
}

inject() {
    cat "$STATE/limit" >/proc/sys/kernel/threads-max
}

landed() {
    local limit
    limit=$(</proc/sys/kernel/threads-max)
    echo "$(tasks) tasks run, of at most $limit"
    ((limit == $(<"$STATE/limit")))
}

undo() {
    echo "$(<"$STATE/original")" >/proc/sys/kernel/threads-max
}

tasks() {
    local running_of_all
    read -r _ _ _ running_of_all _ </proc/loadavg
    echo "${running_of_all#*/}"
}
