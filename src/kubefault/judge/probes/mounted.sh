# shellcheck shell=bash
declare -A types
while read -r _ _ _ _ point rest; do
    rest=${rest#* - }
    # A space, for one, is written \040.
    [[ $point != *\\* ]] || printf -v point %b "${point//\\/\\0}"
    types[$point]=${rest%% *}
done </proc/self/mountinfo
((${#types[@]} > 0)) || unreadable "the list of mounts is empty"

# The list has no symbolic links. They are resolved by hand, so as to touch no mount that can hang.
reached='' ahead=$PLACE/ links=0 may_hang=''
while [[ -n $ahead ]]; do
    part=${ahead%%/*} ahead=${ahead#*/}
    case $part in
    '' | .) continue ;;
    ..) reached=${reached%/*} && continue ;;
    esac
    next=$reached/$part
    if [[ -n ${types[$next]:-} ]]; then
        case ${types[$next]} in fuse* | nfs* | cifs | smb* | ceph | 9p) may_hang=yes ;; *) may_hang='' ;; esac
    elif [[ -z $may_hang && -L $next ]]; then
        ((++links < 40)) || unreadable "it has too many levels of symbolic links"
        ahead=$(readlink -- "$next")/$ahead next=$reached
        [[ $ahead != /* ]] || next=''
    fi
    reached=$next
done
[[ -n ${types[${reached:-/}]:-} ]] || exit 1
echo "${types[${reached:-/}]}"
