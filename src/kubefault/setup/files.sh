# shellcheck shell=bash
# Each entry of the plan is 1 for a program or else 0, and then where the input of its number goes.
number=0
while IFS= read -rd '' entry; do
    source=$INPUTS/$((number++)) target=${entry:1}
    [[ ${entry:0:1} == 0 ]] || chmod -R a+x "$source"
    mkdir -p "$(dirname "$target")"
    # Links take no room, and a program that runs can be replaced but not written to.
    cp -RT --remove-destination --link "$source" "$target" 2>/dev/null ||
        cp -RT --remove-destination "$source" "$target"
done <"$INPUTS/plan"
! grep -qzE '^./(etc|run|lib|usr/lib)/systemd(/|$)' "$INPUTS/plan" || systemctl daemon-reload
