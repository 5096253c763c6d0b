/* Loops of the calls that set communication up, with the first timed apart from the repeats. */
#include "app/workloads/workload.h"
#include "diag/probe/phase.h"
#include "kernels/failure.h"
#include "kernels/share.h"

#include <mpi.h>
#include <stdio.h>

typedef struct {
    const Grid *grid;
    MPI_Comm half;   /* intercomm: the even or the odd ranks */
    Matrix from, to; /* gemr2d */
} Setup;

/* Each round returns whether its outcome is right. */
static bool round_gridinit(Setup *s) {
    phase_begin("grid");
    const Grid grid = grid_create(s->grid->rows, s->grid->cols);
    phase_end();
    grid_destroy(&grid);
    return grid.rows == s->grid->rows && grid.cols == s->grid->cols &&
           grid.row * grid.cols + grid.col == grid.rank;
}

static bool free_if_placed(MPI_Comm comm, int rank, int size) {
    int got_rank, got_size;
    MUST(MPI_Comm_rank(comm, &got_rank));
    MUST(MPI_Comm_size(comm, &got_size));
    MUST(MPI_Comm_free(&comm));
    return got_rank == rank && got_size == size;
}

static bool round_split(Setup *s) {
    MPI_Comm row;
    MUST(MPI_Comm_split(MPI_COMM_WORLD, s->grid->row, s->grid->col, &row));
    return free_if_placed(row, s->grid->col, s->grid->cols);
}

static bool round_dup(Setup *s) {
    MPI_Comm copy;
    MUST(MPI_Comm_dup(MPI_COMM_WORLD, &copy));
    return free_if_placed(copy, s->grid->rank, s->grid->ranks);
}

static bool round_intercomm(Setup *s) {
    const int odd = s->grid->rank % 2, mine = (s->grid->ranks + 1 - odd) / 2;
    MPI_Comm bridge;
    int remote;
    MUST(MPI_Intercomm_create(s->half, 0, MPI_COMM_WORLD, 1 - odd, 0, &bridge));
    MUST(MPI_Comm_remote_size(bridge, &remote));
    return free_if_placed(bridge, s->grid->rank / 2, mine) && remote == s->grid->ranks - mine;
}

/* Sends every other one of four numbers to the rank `distance` above, and takes two from the rank as far below.
 */
static bool shift(const Grid *grid, int distance, MPI_Datatype type, int count) {
    const int source = (grid->rank + grid->ranks - distance) % grid->ranks;
    const double sent[4] = {grid->rank, type == MPI_DOUBLE ? -grid->rank : 0.5, -grid->rank, 0.5};
    double got[2];
    MUST(MPI_Sendrecv(sent, count, type, (grid->rank + distance) % grid->ranks, 0, got, 2, MPI_DOUBLE, source,
                      0, MPI_COMM_WORLD, MPI_STATUS_IGNORE));
    return got[0] == source && got[1] == -source;
}

static bool round_datatype(Setup *s) {
    MPI_Datatype type;
    MUST(MPI_Type_vector(2, 1, 2, MPI_DOUBLE, &type));
    MUST(MPI_Type_commit(&type));
    const bool right = shift(s->grid, 1 % s->grid->ranks, type, 1);
    MUST(MPI_Type_free(&type));
    return right;
}

static bool round_contact(Setup *s) {
    bool right = true;
    for (int distance = 1; distance < s->grid->ranks; distance++)
        right &= shift(s->grid, distance, MPI_DOUBLE, 2);
    return right;
}

/* Compares every entry with its position, and leaves it as its position times `factor`. */
static bool stamp(Matrix *a, double factor) {
    bool right = true;
    for (int64_t j = 0; j < a->cols; j++)
        for (int64_t i = 0, before = matrix_col(a, j) * a->m + 1; i < a->rows; i++) {
            const double position = (double)(before + matrix_row(a, i));
            right &= matrix_get(a, i, j) == position;
            matrix_set(a, i, j, position * factor);
        }
    return right;
}

static bool round_gemr2d(Setup *s) {
    s->to.layout.scalar->gemr2d(&s->to.m, &s->to.n, WHOLE(&s->from), WHOLE(&s->to), &s->grid->context);
    phase_begin("check");
    const bool right = stamp(&s->to, 0);
    phase_end();
    return right;
}

static const struct Operation {
    const char *name, *call;
    bool (*round)(Setup *);
} operations[] = {
    {"gridinit", "blacs_gridinit", round_gridinit},
    {"split", "MPI_Comm_split", round_split},
    {"dup", "MPI_Comm_dup", round_dup},
    {"intercomm", "MPI_Intercomm_create", round_intercomm},
    {"datatype", "MPI_Type_vector", round_datatype},
    {"contact", "MPI_Sendrecv", round_contact},
    {"gemr2d", "p?gemr2d", round_gemr2d},
};

static int setup_loop(Job *job, Setup *s, const struct Operation *operation) {
    double seconds[2] = {0, 0}, last; /* the first round, and all the others */
    do {
        const double start = phase_clock();
        phase_begin(job->step ? "repeat" : "first");
        if (!operation->round(s))
            failure_set(WRONG_RESULT, operation->call, "%s reported success, but its outcome is wrong",
                        operation->call);
        phase_end();
        seconds[job->step > 0] += last = phase_clock() - start;
        TRY(failure_agree());
    } while (job_step(job, false, "%.1f us", 1e6 * last));
    share_max(seconds, 2);
    const double repeat = job->step > 1 ? seconds[1] / (double)(job->step - 1) : 0;
    job_result(job, (Result){"first_seconds", RESULT_REAL, seconds[0]});
    job_result(job, (Result){"repeat_seconds", RESULT_REAL, repeat});
    snprintf(job->summary, sizeof job->summary, "%s: the first round took %.1f us, and a repeat %.1f us",
             operation->call, 1e6 * seconds[0], 1e6 * repeat);
    return 0;
}

static int setup_run(Job *job) {
    const Case *c = job->c;
    const struct Operation *operation = operations;
    while (!streq(operation->name, c->operation))
        operation++;
    Setup s = {.grid = &job->layout.grid, .half = MPI_COMM_NULL};
    Layout columns = job->layout;
    if (streq(c->operation, "intercomm"))
        MUST(MPI_Comm_split(MPI_COMM_WORLD, s.grid->rank % 2, s.grid->rank, &s.half));
    if (streq(c->operation, "gemr2d")) {
        columns = matrix_column_layout(&job->layout, job_column_block(c));
        s.from = matrix_new(&columns, (int)c->n, (int)c->n);
        s.to = matrix_new(&job->layout, (int)c->n, (int)c->n);
        stamp(&s.from, 1);
    }
    const int status = setup_loop(job, &s, operation);
    matrix_free(&s.to);
    matrix_free(&s.from);
    if (columns.grid.context != s.grid->context)
        grid_destroy(&columns.grid);
    if (s.half != MPI_COMM_NULL)
        MUST(MPI_Comm_free(&s.half));
    return status;
}

static Estimate setup_estimate(const Job *job) {
    Estimate estimate = {.bytes = 0};
    if (streq(job->c->operation, "gemr2d")) {
        const SolverSizes s = job_sizes(job->c, &estimate);
        estimate.redistributed = 8 * s.width * s.rows * s.cols;
        estimate.bytes = estimate.redistributed * (2 + 2 / (double)job->c->grid.cols);
    }
    estimate.longest_phase += 1 + 0.1 * (double)(job->c->grid.rows * job->c->grid.cols);
    return estimate;
}

static int setup_complete(Deck *deck, Geometry *, Text *title) {
    Case *c = &deck->c;
    TRY(complete_operation(deck, "gridinit", SETUP_OPERATIONS, title));
    if (streq(c->operation, "intercomm") && c->grid.rows * c->grid.cols < 2)
        return deck_fail(deck, "operation", "an intercommunicator needs at least 2 ranks");
    /* Enough of the quick rounds for a leak of a few bytes to show. */
    if (c->steps == 0 && in_word_list("split dup intercomm datatype", c->operation))
        c->steps = 3000;
    if (streq(c->operation, "gemr2d"))
        text_add(title, ", n = %lld, %s, block %lld", (long long)c->n, c->scalar, (long long)c->block);
    return 0;
}

const Workload workload_setup = {setup_complete, setup_run, setup_estimate, .steps = 20};
