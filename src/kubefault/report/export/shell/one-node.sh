# shellcheck shell=bash
# A cluster that has only this node, so that nothing needs ssh.

find_nodes() {
    NODE1_NAME=$(kubectl --request-timeout=20s get nodes -o 'jsonpath={.items[*].metadata.name}')
    [[ $NODE1_NAME =~ ^[a-z0-9.-]+$ ]] || cannot_tell "this needs one node, and found: $NODE1_NAME"
    export NODE1_NAME
}

# send COMMAND...: to the node, with the standard input.
send() {
    "$@"
}

# is_silence STATUS: whether it means that the node gave no answer. This one always gives one.
is_silence() {
    false
}
