#!/usr/bin/env bash
# Two hosts in network namespaces, behind links that delay each packet.
#
#   hosts.sh run COMMAND...       makes them, apart from this machine's network, and runs a command
#   hosts.sh on ADDRESS WORDS...  runs a shell command on one of them, as ssh would
set -euo pipefail

self=$(realpath "$0")
subnet=10.77.0

case $1 in
  run) exec unshare --map-root-user --net --mount --pid --fork --mount-proc --kill-child "$self" inside "${@:2}" ;;
  inside)
    mount -t tmpfs none /run
    ip link set lo up
    # It ends with the namespace of processes.
    exec 3< <(python3 "$(dirname "$self")/slow_network.py")
    read -ru 3
    ip address add $subnet.1/24 dev wire1
    ip link set wire1 up
    for host in 2 3; do
      ip netns add $subnet.$host
      ip link set wire$host netns $subnet.$host
      ip -n $subnet.$host address add $subnet.$host/24 dev wire$host
      ip -n $subnet.$host link set wire$host up
      ip -n $subnet.$host link set lo up
    done
    export CLARET_HOSTS="$subnet.1 $subnet.2 $subnet.3"
    export CLARET_MPIRUN="mpirun --host $subnet.2:2,$subnet.3:2 --map-by node --bind-to none \
      --mca plm_rsh_agent '$self on' --mca plm_rsh_no_tree_spawn 1 --mca btl tcp,self \
      --mca mpi_yield_when_idle 1"
    "${@:2}"
    ;;
  on) exec ip netns exec "$2" unshare --uts sh -c "hostname host${2##*.}; ${*:3}" ;;
esac
