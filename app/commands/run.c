#include "app/run/run.h"
#include "app/commands/command.h"
#include "app/run/supervise.h"
#include "app/workloads/catalogue.h"
#include "diag/probe/phase.h"
#include "kernels/failure.h"

static int run_case(Run *run) {
    const Handshake *shared = &run->shared;
    supervise_start(&shared->c);
    Job job = catalogue_job(&shared->c);
    job.geometry = run->resolved.geometry;
    const double seconds = shared->mixed_mpi ? 0 : supervise_workload(&job, &shared->estimate);
    if (!shared->mixed_mpi && !failure_is(BAD_INPUT))
        json_object_set_new(run->record.manifest, "survey", supervise_survey(&job));
    const int status = run_end(run, &job, seconds);
    own_free(job.table.values);
    return status;
}

static int run_main(int count, char **words) {
    Run *run = run_start(count, words);
    const int status = run->shared.refused ? run_end(run, nullptr, 0) : run_case(run);
    record_free(&run->record);
    own_free(run->resolved.geometry.atoms);
    return status;
}

const Command command_run = {
    .name = "run",
    .run = run_main,
    .usage = "mpirun -np 4 miniscf run [DECK] [key=value ...] [-o DIR]",
    .summary = "run a case, print its report, keep its record",
    .help = "Runs a case under a launcher, or bare as one rank. A deck holds key = value lines and #\n"
            "comments; the command line wins over it.\n\n"
            "  -o DIR   the record's folder, which must be new or empty; by default miniscf-DATE-TIME",
    .takes_keys = true,
};
