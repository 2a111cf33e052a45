# shellcheck shell=bash
# For every add-on.
PROGRAMS=/usr/local/lib/lab-addons

read -ra names <<<"$PACKAGES"
# A guest that is handed its packages is handed its initrd too, and a new one takes a minute.
[[ ! -d $INPUTS/debs ]] || sed -i 's/^update_initramfs=.*/update_initramfs=no/' /etc/initramfs-tools/update-initramfs.conf
install_packages "${names[@]}"

# start_unit NAME COMMAND...
start_unit() {
    printf '[Service]\nExecStart=%s\nRestart=always\nRestartSec=2\n[Install]\nWantedBy=multi-user.target\n' \
        "${*:2}" >"/etc/systemd/system/$1.service"
    systemctl enable --quiet --now "$1.service"
}

# start_program NAME ARGUMENT...: NAME.py, as the unit and the process lab-NAME.
start_program() {
    install -Dm644 -t $PROGRAMS "$INPUTS/wire.py"
    install -m755 "$INPUTS/$1.py" "$PROGRAMS/lab-$1"
    start_unit "lab-$1" "$PROGRAMS/lab-$1" "${@:2}"
}

# has_logged UNIT TEXT
has_logged() {
    [[ $(journalctl -q -o cat --unit "$1") == *"$2"* ]]
}
