# shellcheck shell=bash
# journal OPTION...: under another name, and naming no unit, so that no scenario's `pgrep` finds it.
journal() {
    local fields=MESSAGE,MESSAGE_ID,_TRANSPORT,_SYSTEMD_UNIT,_SYSTEMD_SLICE
    fields+=,UNIT,OBJECT_SYSTEMD_UNIT,COREDUMP_UNIT,INVOCATION_ID
    [[ -L /run/kubefault-log ]] || ln -s "$(command -v journalctl)" /run/kubefault-log
    exec /run/kubefault-log --quiet --all --output=json --output-fields="$fields" "$@" </dev/null
}
