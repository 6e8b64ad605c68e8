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
# Arguments go to `outflank coordinator`.
set -euo pipefail

export OUTFLANK_TOKEN_FILE=${OUTFLANK_TOKEN_FILE:-token}
export OUTFLANK_LISTEN=${OUTFLANK_LISTEN:-0.0.0.0:7464}

echo "${SLURMD_NODENAME:?}:${OUTFLANK_LISTEN##*:}" >address.new
mv address.new address

# Slurm sends USR1 shortly before the time limit, and TERM to every process of a job that it ends.
trap 'scontrol requeue "$SLURM_JOB_ID" || true' USR1
trap : TERM
"${OUTFLANK:-outflank}" coordinator "$@" &
while kill -0 $! 2>/dev/null; do
  wait $! || true
done
wait $!
