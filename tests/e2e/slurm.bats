#!/usr/bin/env bats
# bats file_tags=long
# shellcheck disable=SC2016 # the commands are expanded beside Slurm
load common

@test "under a real Slurm the template runs with srun and mpirun, stops before the wall limit, and sweep uses srun" {
    command -v slurmctld >/dev/null || skip "needs Slurm"
    unshare --net --pid --fork true 2>/dev/null || skip "needs the right to make namespaces"
    if ! has_workspace_faults || [[ ! $OPEN_MPI ]]; then skip "needs Debian's Open MPI, whose PMIx is Slurm's"; fi
    "$ROOT/tests/tools/with-slurm" bash -ec '
        LAUNCHER=$MPIRUN sbatch --ntasks=2 "$ROOT/scripts/slurm.sbatch" n=32
        MARGIN=56 sbatch --ntasks=2 --time=1 "$ROOT/scripts/slurm.sbatch" n=32 steps=100000000
        until [[ -s miniscf-1.html && -s miniscf-2.html ]]; do sleep 0.2; done
        "$MINISCF" sweep n=16 ranks=2 ppn=2 --launcher "srun -N {nodes} -n {ranks}" -o out' 3>&-
    holds '.status == "ok" and .ranks == 2' miniscf-1
    holds '.stopped_by == "time_limit" and .ranks == 2 and .result.energy < 0 and (.phases | length > 10)' miniscf-2
    holds '.status == "ok"'
}

@test "when squeue fails, the template sets no time_limit" {
    printf '#!/bin/sh\nexit 1\n' >squeue
    chmod +x squeue
    PATH=$PWD:$PATH SLURM_JOB_ID=7 LAUNCHER=env run bash "$ROOT/scripts/slurm.sbatch" n=8
    holds '.deck.time_limit == 0' miniscf-7
}
