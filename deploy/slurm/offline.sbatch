#!/bin/bash
#SBATCH --job-name=outflank-offline
#SBATCH --array=1-10
#SBATCH --cpus-per-task=8
#SBATCH --mem-per-cpu=1G
#SBATCH --requeue
#SBATCH --open-mode=append
#SBATCH --signal=B:USR1@60
#
# Searches a file from `outflank jobs lend` on nodes that cannot reach the coordinator, a shard in
# each task of an array numbered from 1:
#
#   sbatch --array 1-100 offline.sbatch loan.jsonl
#   outflank jobs return loan.jsonl.results/*.jsonl
#
# Further arguments go to `outflank worker`. A task that is requeued or submitted again goes on from
# where it was. To submit only some tasks again, set SHARDS to the size of the whole array.
set -euo pipefail

loan=${1:?name the lent file}
shard=${SLURM_ARRAY_TASK_ID:?submit it as an array} shards=${SHARDS:-$SLURM_ARRAY_TASK_COUNT}
mkdir -p "$loan.results"

export OUTFLANK_THREADS=${OUTFLANK_THREADS:-$SLURM_CPUS_ON_NODE}
mebibytes=${SLURM_MEM_PER_NODE:-$((${SLURM_MEM_PER_CPU:-0} * SLURM_CPUS_ON_NODE))}
if ((mebibytes > 0)); then
  export OUTFLANK_HASH=${OUTFLANK_HASH:-$((mebibytes / 2))MiB}
fi

# Slurm sends USR1 shortly before the time limit. Each result is on disk as soon as it is found.
trap 'scontrol requeue "${SLURM_ARRAY_JOB_ID}_$shard" || true' USR1
"${OUTFLANK:-outflank}" worker --offline "$@" --shard "$shard/$shards" \
  --out "$loan.results/$shard-of-$shards.jsonl" &
worker=$!
while kill -0 "$worker" 2>/dev/null; do
  wait "$worker" || true
done
wait "$worker"
