# shellcheck shell=bash
file=$PLACE

if [[ ! -e $file ]]; then
    # A test does not say why it failed, but an attempt to open does.
    why=$({ : <"$file"; } 2>&1) || case $why in
    *': No such file or directory' | *': Not a directory') exit 1 ;;
    *) unreadable "${why##*: }" ;;
    esac
fi
[[ -n $COMPARES ]] || exit 0
[[ -f $file ]] || unreadable "it is not a regular file, so it has no content to compare"
# One byte more than is judged.
head -c 65537 -- "$file" && exit 0
[[ -e $file ]] || exit 1
unreadable "it cannot be read"
