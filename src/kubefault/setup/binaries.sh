# shellcheck shell=bash
for binary in "$INPUTS"/*; do
    COMPONENT=${binary##*/}
    mv "$binary" "/usr/local/lib/own-$COMPONENT"
    install_program "/usr/local/lib/own-$COMPONENT"
done
