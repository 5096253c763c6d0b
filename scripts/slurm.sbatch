#!/bin/bash
#SBATCH --job-name=miniscf
#SBATCH --ntasks=4
#SBATCH --time=00:30:00
#
# sbatch [--ntasks=N --time=T] scripts/slurm.sbatch [DECK] [key=value ...]
#
# The run stops cleanly MARGIN seconds before the wall limit, and leaves its record in miniscf-JOBID. MINISCF names the
# program, and LAUNCHER may be mpirun in place of srun.
set -u
MINISCF=${MINISCF:-miniscf} LAUNCHER=${LAUNCHER:-srun} MARGIN=${MARGIN:-30}
record=miniscf-$SLURM_JOB_ID

# time_limit needs no signal to find its way through the batch shell and the launcher, and it counts in the next step's length.
limit=()
if end=$(SLURM_TIME_FORMAT=standard squeue -h -j "$SLURM_JOB_ID" -o %e) && [[ $end ]] && end=$(date -d "$end" +%s 2>/dev/null); then
    left=$((end - $(date +%s) - MARGIN))
    limit=("time_limit=$((left > 1 ? left : 1))s")
else
    echo "slurm.sbatch: the job's end time is not known, so the run has no time_limit" >&2
fi

# shellcheck disable=SC2086 # the launcher may come with options
$LAUNCHER "$MINISCF" run "${limit[@]}" "$@" -o "$record"
"$MINISCF" report "$record" --format html >"$record.html"
