#!/bin/bash
#SBATCH --job-name=outflank-coordinator
#SBATCH --cpus-per-task=2
#SBATCH --mem=4G
#SBATCH --requeue
#SBATCH --open-mode=append
#SBATCH --signal=B:USR1@60
#
# The coordinator of a proof. Submit it, and the workers, from a directory that every node shares
# and that holds the file `token`. It keeps the database there, and says in `address` where it is.
# OUTFLANK_HOST overrides the host in that address. Arguments go to `outflank coordinator`.
set -euo pipefail

export OUTFLANK_TOKEN_FILE=${OUTFLANK_TOKEN_FILE:-token}
export OUTFLANK_LISTEN=${OUTFLANK_LISTEN:-0.0.0.0:7464}

# Slurm's name for a node need not resolve. NodeAddr is where Slurm itself reaches it.
host=${OUTFLANK_HOST:-}
if [[ -z $host ]]; then
  node=$(scontrol show node "${SLURMD_NODENAME:-}" 2>/dev/null || true)
  if [[ $node =~ NodeAddr=([^[:space:]]+) ]]; then host=${BASH_REMATCH[1]}; else host=$HOSTNAME; fi
fi
[[ $host != *:* || $host == \[* ]] || host=[$host]

# The coordinator writes this file once it holds the database's lock, which a second one never does.
listening=address.$SLURM_JOB_ID
rm -f "$listening"

# Slurm sends USR1 shortly before the time limit, and TERM to every process of a job that it ends.
trap 'scontrol requeue "$SLURM_JOB_ID" || true' USR1
trap : TERM
OUTFLANK_ADDRESS_FILE=$listening "${OUTFLANK:-outflank}" coordinator "$@" &
coordinator=$!
while [[ ! -s $listening ]] && kill -0 "$coordinator" 2>/dev/null; do
  sleep 0.2 || true
done
if [[ -s $listening ]]; then
  socket=$(<"$listening")
  echo "$host:${socket##*:}" >"$listening"
  mv "$listening" address
fi
while kill -0 "$coordinator" 2>/dev/null; do
  wait "$coordinator" || true
done
wait "$coordinator"
