#!/bin/sh
# One shard of the sums of tall data in each task of a Slurm job array. The first argument
# is a folder that all nodes can reach, and the rest go to "truedigits sums":
#
#   sbatch --array=0-15 sums.sbatch shards data/*.csv --target price
#
# When the tasks have ended, an audit takes all the shards:
#
#   truedigits lstsq shards/*.sums --intercept --result mine.npz
#
#SBATCH --job-name=truedigits-sums
#SBATCH --array=0-3
#SBATCH --cpus-per-task=2
#SBATCH --mem=2G
#SBATCH --time=01:00:00
#SBATCH --requeue
#SBATCH --output=truedigits-%A-%a.log
set -eu

folder=$1
shift
mkdir -p "$folder"

# To repeat some tasks, keep the first number of shards:
#   SHARDS=16 sbatch --array=3,7 sums.sbatch ...
shards=${SHARDS:-$SLURM_ARRAY_TASK_COUNT}

# Not every cluster hides the cores that belong to other jobs.
export GOMAXPROCS="${SLURM_CPUS_PER_TASK:-1}"
exec "${TRUEDIGITS:-truedigits}" sums "$@" --shard "$SLURM_ARRAY_TASK_ID/$shards" -o "$folder/$SLURM_ARRAY_TASK_ID.sums"
