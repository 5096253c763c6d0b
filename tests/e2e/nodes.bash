# shellcheck shell=bash
# Two test nodes, alpha and beta: network namespaces with their own host names, joined by a veth pair. Each sees its own
# empty folder at ./local.

setup_file() {
    NODES=miniscf-$$
    export NODES
    [[ $OPEN_MPI ]] && ip netns add "$NODES-alpha" 2>/dev/null || return 0
    ip netns add "$NODES-beta"
    ip link add wire netns "$NODES-alpha" type veth peer name wire netns "$NODES-beta"
    local number=1
    for node in alpha beta; do
        ip -n "$NODES-$node" address add "192.0.2.$((number++))/24" dev wire
        ip -n "$NODES-$node" link set wire up
        ip -n "$NODES-$node" link set lo up
    done
    export NODES_UP=1
}

teardown_file() {
    [[ ${NODES_UP:-} ]] || return 0
    ip netns delete "$NODES-alpha"
    ip netns delete "$NODES-beta"
}

# Sets MPIRUN to a launcher that puts ranks on both nodes in turn, and passes the planted faults on.
use_nodes() {
    [[ ${NODES_UP:-} ]] || skip "needs Open MPI and the right to make network namespaces"
    mkdir -p local local-alpha local-beta
    export NODE_FOLDER=$PWD
    export MPIRUN=$BATS_TEST_DIRNAME/../tools/two-node-mpirun
}
