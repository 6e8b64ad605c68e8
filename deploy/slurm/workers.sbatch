#!/bin/bash
#SBATCH --job-name=outflank-worker
#SBATCH --array=0-9
#SBATCH --cpus-per-task=8
#SBATCH --mem-per-cpu=1G
#SBATCH --requeue
#SBATCH --open-mode=append
#SBATCH --signal=B:USR1@60
#
# Workers for the coordinator of coordinator.sbatch, submitted from the same directory. Each takes
# all the CPUs of its task, and half of its memory for the table. Arguments go to `outflank worker`.
set -euo pipefail

export OUTFLANK_TOKEN_FILE=${OUTFLANK_TOKEN_FILE:-token}
export OUTFLANK_THREADS=${OUTFLANK_THREADS:-$SLURM_CPUS_ON_NODE}
mebibytes=${SLURM_MEM_PER_NODE:-$((${SLURM_MEM_PER_CPU:-0} * SLURM_CPUS_ON_NODE))}
if ((mebibytes > 0)); then
  export OUTFLANK_HASH=${OUTFLANK_HASH:-$((mebibytes / 2))MiB}
fi

worker=
stop() {
  if [[ -n $worker ]] && kill -TERM "$worker" 2>/dev/null; then
    wait "$worker" || true
  fi
}

# One task's SLURM_JOB_ID is also that of the whole array, so a task goes by ARRAY_TASK.
job=$SLURM_JOB_ID
if [[ -n ${SLURM_ARRAY_TASK_ID:-} ]]; then
  job=${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID
fi

# Slurm sends USR1 shortly before the time limit, and TERM to every process of a job that it ends.
trap 'scontrol requeue "$job" || true' USR1
trap 'stop; exit 0' TERM

# A requeued coordinator may come back on another node, and the worker then follows it.
address=
while [[ -z $worker ]] || kill -0 "$worker" 2>/dev/null; do
  latest=$(cat address 2>/dev/null || true)
  if [[ -n $latest && $latest != "$address" ]]; then
    stop
    address=$latest
    "${OUTFLANK:-outflank}" worker --coordinator "$address" "$@" &
    worker=$!
  fi
  sleep 2 &
  wait $! || true
done
wait "$worker"
