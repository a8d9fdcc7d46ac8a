#!/bin/sh
# One shard of a study in each task of a Slurm job array. The arguments go to
# "truedigits study", and must include --dir with a folder that all nodes can reach:
#
#   sbatch --array=0-15 study.sbatch deterioration --seeds 40 --dir runs
#
# When the tasks have ended, the same arguments gather the cells:
#
#   truedigits study deterioration --seeds 40 --dir runs -o deterioration.html
#
#SBATCH --job-name=truedigits
#SBATCH --array=0-3
#SBATCH --cpus-per-task=2
#SBATCH --mem=4G
#SBATCH --time=01:00:00
#SBATCH --requeue
#SBATCH --output=truedigits-%A-%a.log
set -eu

# To repeat some tasks, keep the first number of shards:
#   SHARDS=16 sbatch --array=3,7 study.sbatch ...
shards=${SHARDS:-$SLURM_ARRAY_TASK_COUNT}

# Not every cluster hides the cores that belong to other jobs.
export GOMAXPROCS="${SLURM_CPUS_PER_TASK:-1}"
exec "${TRUEDIGITS:-truedigits}" study "$@" --shard "$SLURM_ARRAY_TASK_ID/$shards"
