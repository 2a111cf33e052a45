# shellcheck shell=bash
for archive in "$INPUTS"/*/*; do
    echo "importing ${archive##*/}" >&2
    import_image "$archive"
    rm "$archive"
done
