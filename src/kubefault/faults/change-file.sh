# shellcheck shell=bash

prepare() {
    [[ -f $FILE || ! -e $FILE ]] || fail "$FILE is not a regular file"
    if [[ -e $FILE ]]; then
        cp --preserve=all -- "$FILE" "$STATE/original"
    elif [[ $HOW != write ]]; then
        fail "there is no file $FILE"
    fi
    realpath --canonicalize-missing -- "$FILE" >"$STATE/path"
    changed_content >"$STATE/changed"
    [[ ! -e $FILE ]] || chmod --reference="$FILE" "$STATE/changed"
    [[ ! -e $FILE ]] || chown --reference="$FILE" "$STATE/changed"
}

inject() {
    if [[ $HOW == remove ]]; then
        rm -- "$(<"$STATE/path")"
    else
        note_missing_folders
        put_in_place "$STATE/changed"
    fi
}

landed() {
    if [[ $HOW == remove && ! -e $FILE ]]; then
        echo "$FILE is gone"
    elif [[ $HOW != remove ]] && cmp -s -- "$FILE" "$STATE/changed"; then
        echo "$FILE holds the fault's $(wc -c <"$FILE") bytes"
    else
        echo "$FILE is not as the fault leaves it"
        return 1
    fi
}

undo() {
    if [[ -e $STATE/original ]]; then
        put_in_place "$STATE/original"
    else
        rm -f -- "$(<"$STATE/path")"
        xargs -0r rmdir --ignore-fail-on-non-empty -- <"$STATE/folders"
    fi
}

changed_content() {
    case $HOW in
    write) printf %s "$CONTENT" ;;
    append) cat "$STATE/original" && printf %s "$CONTENT" ;;
    truncate) head -c $(($(wc -c <"$STATE/original") / 2)) "$STATE/original" ;;
    zero) head -c "$(wc -c <"$STATE/original")" /dev/zero ;;
    empty | remove) ;;
    esac
}

note_missing_folders() {
    local folder
    folder=$(<"$STATE/path")
    while folder=${folder%/*} && [[ ! -d $folder/ ]]; do
        printf '%s\0' "$folder"
    done >"$STATE/folders"
}

# put_in_place SOURCE: by a rename, which a running program allows and a reader cannot see half of.
put_in_place() {
    local path
    path=$(<"$STATE/path")
    mkdir -p -- "${path%/*}/"
    cp --preserve=all -- "$1" "${path%/*}/.kubefault-new"
    mv -- "${path%/*}/.kubefault-new" "$path"
}
