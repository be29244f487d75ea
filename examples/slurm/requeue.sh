#!/bin/bash
# Runs a scenario to its end, in as many jobs as that takes:
#   sbatch requeue.sh SCENARIO FOLDER [OPTION]...
# The options, such as --set and --seed, go to the first job only. The folder remembers them.
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=4
#SBATCH --cpus-per-task=8
#SBATCH --time=04:00:00
#SBATCH --signal=USR1@180
#SBATCH --requeue
#SBATCH --open-mode=append
set -u

scenario=$1 folder=$2
shift 2

if [[ -f $folder/scenario.yaml ]]; then
    task=(resume "$folder")
else
    task=(run "$scenario" --out "$folder" "$@")
fi

# Three minutes before the time is up, Slurm sends SIGUSR1. Tela writes a checkpoint and exits with 3.
srun --cpus-per-task="${SLURM_CPUS_PER_TASK:-1}" "${TELA:-tela}" "${task[@]}"
status=$?

if ((status == 3)); then
    scontrol requeue "$SLURM_JOB_ID"
fi
exit "$status"
