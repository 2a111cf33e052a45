# shellcheck shell=bash
for archive in "$INPUTS"/*/*; do
    echo "importing ${archive##*/}" >&2
    if [[ ! -e /etc/kubefault/has-registry ]]; then
        import_image "$archive"
    elif ((NODE == 1)); then
        push_image "$archive"
    fi
    rm "$archive"
done
