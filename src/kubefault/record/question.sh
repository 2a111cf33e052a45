# shellcheck shell=bash
# Goes before a condition's script, and `exit` after it. A script answers with its last command, so
# an earlier failure would pass for "no". These say on stderr what failed, and change nothing else.
# The script's text is in $_kubefault_script.
exec {_kubefault_stderr}>&2
_kubefault_depth=$BASH_SUBSHELL

_kubefault_say() {
    echo "kubefault: $1: ${2//$'\n'/ }" >&"$_kubefault_stderr"
}

command_not_found_handle() {
    _kubefault_say broken "there is no command $1"
    return 127
}

# _kubefault_failed STATUS COMMAND: `n=$(grep -c ...)` and `((n++))` do their work, and still fail.
_kubefault_failed() {
    local name=${2%%=*}
    [[ $1 == 1 && $2 == *=* && $name != *[^[:alnum:]_]* && -n ${!name:-} ]] && return
    [[ $1 == 1 && $2 == '(('* && ($2 == *++* || $2 == *--* || $2 == *[^=!\<\>]=[^=]*) ]] && return
    # Nothing comes after the last command of a `$(...)` that could notice.
    ((BASH_SUBSHELL == _kubefault_depth)) || _kubefault_say suspect "\`$2\` exited $1"
    _kubefault_failure="it went on after \`$2\` exited $1" _kubefault_command=$2
}

# _kubefault_tested RESULT STATUS: there is no ERR trap under `!` or `if`, nor before `&&`.
_kubefault_tested() {
    [[ ${_kubefault_told:-} != *" $1:$2 "* ]] || return 0 # a loop must not fill stderr
    _kubefault_told+=" $1:$2 "
    case $1:$2 in
    *:0 | *:141) ;;
    *:126 | *:127) _kubefault_say broken "a command could not be run" ;;
    0:1) _kubefault_say negated "a command exited 1" ;;
    0:*) _kubefault_say suspect "a command under \`!\` or \`if\` exited $2" ;;
    esac
}

# _kubefault_untrapped COMMAND: it has failed with no ERR trap. Only the text tells whether its line
# has failed with it, or an `if` or a `||` was asking. Bash prints a function one statement a line.
_kubefault_untrapped() {
    local - IFS=$'\n' line rest
    set -f
    [[ ${_kubefault_script:-} == *'!'* || ${_kubefault_script:-} == *'&&'* ]] || return 0
    : "${_kubefault_lines=$(
        trap - DEBUG ERR RETURN
        eval "_kubefault_body() { $_kubefault_script"$'\n\n}' 2>/dev/null && declare -f _kubefault_body
    )}"
    for line in $_kubefault_lines; do
        line=" ${line#"${line%%[! (]*}"}"
        case $line in
        ' if '* | ' elif '* | ' while '* | ' until '*) continue ;;
        *" ! $1;" | *' ! '*" | $1;") ;;
        *" $1 && "*)
            rest=${line#*" $1 && "}
            [[ $rest != *' || '* ]] || continue
            # `test ... && exit 1` is an `if`, in short.
            rest=${rest##*' && '}
            case ${rest%%[ ;]*} in
            exit | return | continue | break | echo | printf | '{' | *=* | '(('*++* | '(('*--*)
                _kubefault_tested 0 1
                continue
                ;;
            esac
            [[ $line == *';' ]] || continue
            ;;
        *) continue ;;
        esac
        line=${line# }
        _kubefault_failure="it went on after \`${line%;}\` failed"
    done
}

# _kubefault_next COMMAND RESULT STATUS... LAST_WORD: those are of the pipeline before the command.
_kubefault_next() {
    local status
    [[ $1 != "${_kubefault_command:-}" ]] || return 0
    # On the way into a function or a `$(...)`, the result is still that of an earlier command.
    if [[ $2 != 0 && -z ${_kubefault_failure:-} && ${_kubefault_calls:-} == "${#FUNCNAME[@]}" &&
        $1 != "$_kubefault_last" && $_kubefault_last != *[\(\`]*"$1"* ]]; then
        _kubefault_untrapped "$_kubefault_last"
    fi
    [[ $1 == "${_kubefault_last:-}" ]] || _kubefault_last=$1 _kubefault_calls=${#FUNCNAME[@]}
    if [[ -n ${_kubefault_failure:-} && $1 != exit && $1 != return && $1 != *'$?'* && $1 != *PIPESTATUS* ]]; then
        _kubefault_say broken "$_kubefault_failure"
    fi
    _kubefault_failure='' _kubefault_command=''
    _kubefault_tested "$2" "${*:$#-1:1}"
    for status in "${@:3:$#-4}"; do
        case $status in
        0 | 141) ;; # 141: the reader had read enough
        126 | 127) _kubefault_say broken "a command in a pipe could not be run" ;;
        *) _kubefault_say suspect "a command in a pipe exited $status" ;;
        esac
    done
}

set -ET # in functions and subshells too
trap '_kubefault_failed $? "$BASH_COMMAND" "$_"' ERR
trap '_kubefault_tested $? "${PIPESTATUS[-1]}" "$_"' RETURN
trap '_kubefault_next "$BASH_COMMAND" $? "${PIPESTATUS[@]}" "$_"' DEBUG
