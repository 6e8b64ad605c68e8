#!/bin/bash
#SBATCH --job-name=outflank-verify
#SBATCH --array=1-10
#SBATCH --cpus-per-task=8
#SBATCH --mem-per-cpu=1G
#SBATCH --requeue
#SBATCH --open-mode=append
#SBATCH --signal=B:USR1@60
#
# Solves every leaf of a certificate again, a shard in each task of an array numbered from 1:
#
#   sbatch --array 1-100 verify.sbatch proof.cert
#   outflank verify proof.cert --collect proof.cert.verdicts/*.json
#
# Further arguments go to `outflank verify`. A task that is requeued or submitted again goes on from
# where it was. To submit only some tasks again, set SHARDS to the size of the whole array.
set -euo pipefail

certificate=${1:?name the certificate}
shard=${SLURM_ARRAY_TASK_ID:?submit it as an array} shards=${SHARDS:-$SLURM_ARRAY_TASK_COUNT}
mkdir -p "$certificate.verdicts"
name=$certificate.verdicts/$shard-of-$shards

export OUTFLANK_THREADS=${OUTFLANK_THREADS:-$SLURM_CPUS_ON_NODE}
mebibytes=${SLURM_MEM_PER_NODE:-$((${SLURM_MEM_PER_CPU:-0} * SLURM_CPUS_ON_NODE))}
if ((mebibytes > 0)); then
  export OUTFLANK_HASH=${OUTFLANK_HASH:-$((mebibytes / 2))MiB}
fi

# Slurm sends USR1 shortly before the time limit, and TERM to every process of a job that it ends.
trap 'scontrol requeue "${SLURM_ARRAY_JOB_ID}_$shard" || true' USR1
trap : TERM
"${OUTFLANK:-outflank}" verify "$@" --shard "$shard/$shards" --progress "$name.progress" --json \
  >"$name.draft" &
verifier=$!
while kill -0 "$verifier" 2>/dev/null; do
  wait "$verifier" || true
done
# A rejection is a verdict too, and `--collect` must see it.
if [[ -s $name.draft ]]; then mv "$name.draft" "$name.json"; fi
wait "$verifier"
