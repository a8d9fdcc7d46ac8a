#!/usr/bin/env bash
# Runs docs/study.sbatch and docs/sums.sbatch on a real one-node Slurm, and checks that the
# shards give the numbers of a plain run. Usage, as root: slurm.sh PROGRAM
#
# The daemons live in a network namespace that has only loopback. Their key, socket,
# configuration and state are in a temporary folder, so a Slurm on this machine is left alone.
set -euo pipefail

fail() {
  echo "test-slurm: $*" >&2
  exit 1
}

if [ "${1:-}" != --inside ]; then
  [ -x "${1:-}" ] || fail "give the path of the truedigits program"
  [ "$(id -u)" = 0 ] || fail "run it as root: it makes a network namespace, and starts slurmd"
  for tool in slurmctld slurmd sbatch munged mungekey ip unshare; do
    command -v "$tool" >/dev/null || fail "$tool is missing; on Debian install slurmctld slurmd slurm-client munge iproute2"
  done
  exec unshare --net "$BASH" "$0" --inside "$(realpath "$1")"
fi

export TRUEDIGITS=$2
docs=$(realpath "$(dirname "$0")/../../../docs")
work=$(mktemp -d)
daemons=()

stop() {
  local status=$? i
  if [ "$status" != 0 ]; then
    timeout 5 scancel --me || true
    tail -n 15 "$work"/*.log >&2 || true
  fi
  for ((i = ${#daemons[@]} - 1; i >= 0; i--)); do
    kill "${daemons[i]}" 2>/dev/null || true
    wait "${daemons[i]}" || true
  done
  rm -rf "$work"
}
trap stop EXIT

# start PROGRAM ARGS... runs a daemon in the background, with a log of its own.
start() {
  "$@" >"$1.log" 2>&1 &
  daemons+=($!)
}

# await WHAT COMMAND... waits until the command succeeds.
await() {
  local deadline=$((SECONDS + 60))
  until "${@:2}"; do
    [ "$SECONDS" -lt "$deadline" ] || fail "$1 did not start"
    sleep 0.2
  done
}

node_is_idle() { [ "$(sinfo --noheader --format=%t 2>/dev/null)" = idle ]; }

ip link set lo up
ip address add 127.0.0.2/8 dev lo # glibc resolves no IPv4 name while 127.0.0.1 is the only address
cd "$work"
chmod 755 . # munged wants its socket to be reachable
host=$(uname -n)
export SLURM_CONF=$work/slurm.conf
cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=${host%%.*}(127.0.0.1)
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket=$work/munge.socket
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
# The node claims room for all the tasks, so that they start at once.
SlurmdParameters=config_overrides
NodeName=node NodeAddr=127.0.0.1 CPUs=8 RealMemory=16384
PartitionName=all Nodes=node Default=YES
END
mkdir state spool

mungekey --create --keyfile="$work/munge.key"
start munged --foreground --key-file="$work/munge.key" --socket="$work/munge.socket" \
  --pid-file="$work/munged.pid" --seed-file="$work/munged.seed"
await munged test -S munge.socket
start slurmctld -D
start slurmd -D -N node
await "the node" node_is_idle

study=(sweep --n 40 --m 30:50:5 --seeds 3)
timeout 300 sbatch --wait "$docs/study.sbatch" "${study[@]}" --dir runs || fail "the job array failed"
cat truedigits-*.log
"$TRUEDIGITS" study "${study[@]}" --dir runs --format csv >gathered.csv 2>gather.log
"$TRUEDIGITS" study "${study[@]}" --format csv >plain.csv
grep "15 of 15 cells were in runs, 0 computed" gather.log || fail "the shards left cells undone"
cmp gathered.csv plain.csv || fail "the shards gave other numbers than a plain run"

"$TRUEDIGITS" gen gaussian --rows 100000 --cols 6 -o tall.npy
timeout 300 sbatch --wait "$docs/sums.sbatch" shards tall.npy || fail "the job array of sums failed"
"$TRUEDIGITS" sums tall.npy -o plain.sums
"$TRUEDIGITS" pca shards/*.sums --format csv >gathered.csv
"$TRUEDIGITS" pca plain.sums --format csv >plain.csv
cmp gathered.csv plain.csv || fail "the shards gave other sums than a plain run"
echo "test-slurm: ok"
