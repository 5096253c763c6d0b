/* One collective over a range of sizes, timed as the Intel MPI Benchmarks time it, with its contents verified.
 */
#include "app/workloads/workloads.h"
#include "diag/probe/phase.h"
#include "kernels/failure.h"
#include "kernels/random.h"

#include <float.h>
#include <math.h>
#include <mpi.h>
#include <stdio.h>

/* Who sends and who receives, and whether a buffer has a part for every rank. */
typedef struct {
    const char *name, *call;
    bool root_sends, root_receives, sends_each, receives_each, reduces;
} Pattern;

static const Pattern patterns[] = {
    {"bcast", "MPI_Bcast", .root_sends = true},
    {"reduce", "MPI_Reduce", .root_receives = true, .reduces = true},
    {"allreduce", "MPI_Allreduce", .reduces = true},
    {"gather", "MPI_Gather", .root_receives = true, .receives_each = true},
    {"gatherv", "MPI_Gatherv", .root_receives = true, .receives_each = true},
    {"scatterv", "MPI_Scatterv", .root_sends = true, .sends_each = true},
    {"allgatherv", "MPI_Allgatherv", .receives_each = true},
    {"alltoall", "MPI_Alltoall", .sends_each = true, .receives_each = true},
};

static const char *const columns[] = {"bytes",      "repetitions", "t_min_usec",
                                      "t_max_usec", "t_avg_usec",  "spread_percent"};
enum { BYTES, REPETITIONS, T_MIN, T_MAX, T_AVG, SPREAD, COLUMNS, MOST_SIZES = 32 };

/* A message is a number of columns of `height` doubles, which start `pitch` apart. */
typedef struct {
    const Pattern *pattern;
    MPI_Comm comm;
    int rank, size;
    int height, pitch;
    MPI_Datatype column;
    int *counts, *starts; /* columns of each rank's part */
    double *send, *receive;
} Collective;

static const double UNTOUCHED = -1;

static const Pattern *pattern_of(const Case *c) {
    const Pattern *pattern = patterns;
    while (!is(pattern->name, c->operation))
        pattern++;
    return pattern;
}

static void call_collective(const Collective *k) {
    const char *name = k->pattern->name;
    const int mine = k->counts[k->rank];
    if (is(name, "bcast") && k->pitch > k->height) {
        MPI_Datatype matrix; /* BLACS makes and frees such a type for every message */
        MUST(MPI_Type_vector(mine, k->height, k->pitch, MPI_DOUBLE, &matrix));
        MUST(MPI_Type_commit(&matrix));
        MUST(MPI_Bcast(k->rank == 0 ? k->send : k->receive, 1, matrix, 0, k->comm));
        MUST(MPI_Type_free(&matrix));
    } else if (is(name, "bcast")) {
        MUST(MPI_Bcast(k->rank == 0 ? k->send : k->receive, mine, k->column, 0, k->comm));
    } else if (is(name, "reduce")) {
        MUST(MPI_Reduce(k->send, k->receive, mine, k->column, MPI_SUM, 0, k->comm));
    } else if (is(name, "allreduce")) {
        MUST(MPI_Allreduce(k->send, k->receive, mine, k->column, MPI_SUM, k->comm));
    } else if (is(name, "gather")) {
        MUST(MPI_Gather(k->send, mine, k->column, k->receive, mine, k->column, 0, k->comm));
    } else if (is(name, "gatherv")) {
        MUST(MPI_Gatherv(k->send, mine, k->column, k->receive, k->counts, k->starts, k->column, 0, k->comm));
    } else if (is(name, "scatterv")) {
        MUST(MPI_Scatterv(k->send, k->counts, k->starts, k->column, k->receive, mine, k->column, 0, k->comm));
    } else if (is(name, "allgatherv")) {
        MUST(MPI_Allgatherv(k->send, mine, k->column, k->receive, k->counts, k->starts, k->column, k->comm));
    } else {
        MUST(MPI_Alltoall(k->send, mine, k->column, k->receive, mine, k->column, k->comm));
    }
}

/* Entry i of a part, scaled by its sender's `weight`. Sums of these round, so their bits depend on the order.
 */
static double content(const Collective *k, double weight, int destination, int64_t i) {
    if (i % k->pitch >= k->height)
        return UNTOUCHED;
    return weight * (1 + (double)((uint32_t)i * 2654435761U) / 4294967291.0) +
           (k->pattern->sends_each ? destination : 0);
}

static void fill_send(const Collective *k) {
    const Pattern *p = k->pattern;
    for (int part = 0; (k->rank == 0 || !p->root_sends) && part < (p->sends_each ? k->size : 1); part++)
        for (int64_t i = 0; i < (int64_t)k->counts[p->sends_each ? part : k->rank] * k->pitch; i++)
            k->send[(int64_t)k->starts[part] * k->pitch + i] = content(k, k->rank + 1, part, i);
}

/* Checks what arrived, unless `wipe_only`, and wipes it for the next call. Returns its digest. */
static uint64_t verify_and_wipe(const Collective *k, bool wipe_only) {
    const Pattern *p = k->pattern;
    const bool receives = k->rank == 0 ? !is(p->name, "bcast") : !p->root_receives;
    uint64_t digest = 0;
    for (int part = 0; receives && part < (p->receives_each ? k->size : 1); part++) {
        double *got = k->receive + (int64_t)k->starts[part] * k->pitch;
        const int64_t count = (int64_t)k->counts[p->receives_each ? part : k->rank] * k->pitch;
        const double weight = p->reduces ? k->size * (k->size + 1.0) / 2 : part + 1;
        digest += p->reduces && !wipe_only ? digest_of(got, count, 0) : 0;
        for (int64_t i = 0; i < count; i++) {
            const double due = content(k, weight, k->rank, i);
            if (!wipe_only && !(fabs(got[i] - due) <= p->reduces * k->size * DBL_EPSILON * fabs(due)))
                failure_set(WRONG_RESULT, p->call,
                            "%s of %lld bytes delivered %.17g as entry %lld of part %d, where %.17g was due",
                            p->call, 8LL * k->counts[0] * k->height, got[i], (long long)i, part, due);
            got[i] = UNTOUCHED;
        }
    }
    return digest;
}

/* Uneven counts run through 1, 1.5, 0 and 0.5 times the size. */
static void shape_message(const Case *c, Collective *k, int64_t bytes) {
    const int count = (int)(bytes / 8);
    k->height = k->pitch = 1;
    k->column = MPI_DOUBLE;
    if (is(c->layout, "strided")) {
        for (k->height = count < c->block ? count : (int)c->block; count % k->height != 0;)
            k->height--;
        k->pitch = 2 * k->height;
        MPI_Datatype dense;
        MUST(MPI_Type_contiguous(k->height, MPI_DOUBLE, &dense));
        MUST(MPI_Type_create_resized(dense, 0, 8 * (MPI_Aint)k->pitch, &k->column));
        MUST(MPI_Type_free(&dense));
        MUST(MPI_Type_commit(&k->column));
    }
    const bool parts = k->pattern->sends_each || k->pattern->receives_each;
    for (int rank = 0; rank < k->size; rank++) {
        k->counts[rank] = count / k->height * (is(c->counts, "uneven") ? (rank + 2) % 4 : 2) / 2;
        k->starts[rank] = rank && parts ? k->starts[rank - 1] + k->counts[rank - 1] : 0;
    }
}

static int repetitions_for(int64_t bytes) {
    return (int)fmin(fmax(16 * 1048576.0 / (double)bytes, 8), 100);
}

/* This rank's mean microseconds a call. As in the IMB, an untimed barrier separates the calls. */
static double time_size(Job *job, Collective *k, int64_t bytes) {
    phase_begin("check");
    shape_message(job->c, k, bytes);
    fill_send(k);
    verify_and_wipe(k, true);
    phase_end();
    phase_begin(k->pattern->name);
    double seconds = 0;
    for (int i = -repetitions_for(bytes) / 2; i < repetitions_for(bytes);
         i++) { /* the first third warms the caches */
        MUST(MPI_Barrier(k->comm));
        const double start = phase_clock();
        call_collective(k);
        seconds += i < 0 ? 0 : phase_clock() - start;
    }
    phase_end();
    phase_begin("check");
    job->digest += verify_and_wipe(k, false);
    if (k->column != MPI_DOUBLE)
        MUST(MPI_Type_free(&k->column));
    phase_end();
    return 1e6 * seconds / repetitions_for(bytes);
}

/* During the run a row holds sums over the rounds: of this rank's time, and of the ranks' mean and its square.
 */
static int collective_round(Job *job, Collective *k) {
    const Table *table = &job->table;
    double times[MOST_SIZES];
    job->digest = 0;
    for (int64_t row = 0; row < table->rows; row++) {
        times[row] = time_size(job, k, (int64_t)table->values[row * COLUMNS + BYTES]);
        table->values[row * COLUMNS + T_MAX] += times[row];
    }
    grid_sum(times, table->rows);
    for (int64_t row = 0; row < table->rows; row++) {
        table->values[row * COLUMNS + T_AVG] += times[row] / job->layout.grid.ranks;
        table->values[row * COLUMNS + SPREAD] += pow(times[row] / job->layout.grid.ranks, 2);
    }
    /* Only an allreduce over all ranks leaves every rank with the same bits. */
    if (!is(k->pattern->name, "allreduce") || k->comm != MPI_COMM_WORLD)
        MUST(MPI_Allreduce(MPI_IN_PLACE, &job->digest, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD));
    return failure_agree();
}

static void collective_conclude(Job *job) {
    const double rounds = (double)job->step;
    for (int64_t i = 0; i < job->table.rows; i++) {
        double *row = job->table.values + i * COLUMNS;
        row[REPETITIONS] = rounds * repetitions_for((int64_t)row[BYTES]);
        row[T_MAX] /= rounds;
        row[T_MIN] = -row[T_MAX];
        grid_max(&row[T_MIN], 2);
        row[T_MIN] = -row[T_MIN];
        row[T_AVG] /= rounds;
        row[SPREAD] = 100 * sqrt(fmax(row[SPREAD] / rounds - row[T_AVG] * row[T_AVG], 0)) / row[T_AVG];
        snprintf(job->summary, sizeof job->summary, "contents verified; %.2f us on average at %.0f bytes",
                 row[T_AVG], row[BYTES]);
    }
}

/* Doubles in a buffer with one part, or with one for each of `size` ranks. */
static double buffer_length(const Case *c, bool each, double size) {
    return (double)c->max_size / 8 * (is(c->layout, "strided") ? 2 : 1) *
           (each                      ? size + 0.5 * is(c->counts, "uneven")
            : is(c->counts, "uneven") ? 1.5
                                      : 1);
}

int collective_run(Job *job) {
    const Case *c = job->c;
    const Grid *grid = &job->layout.grid;
    Collective k = {.pattern = pattern_of(c), .comm = MPI_COMM_WORLD};
    if (!is(c->communicator, "world"))
        MUST(MPI_Comm_split(MPI_COMM_WORLD, is(c->communicator, "row") ? grid->row : grid->col, grid->rank,
                            &k.comm));
    MUST(MPI_Comm_rank(k.comm, &k.rank));
    MUST(MPI_Comm_size(k.comm, &k.size));
    k.counts = own_array(2 * k.size, sizeof(int));
    k.starts = k.counts + k.size;
    k.send = own_array(
        k.rank && k.pattern->root_sends ? 0 : (int64_t)buffer_length(c, k.pattern->sends_each, k.size), 8);
    k.receive = own_array(
        k.rank && k.pattern->root_receives ? 0 : (int64_t)buffer_length(c, k.pattern->receives_each, k.size),
        8);
    job->table = (Table){"table", columns, COLUMNS, 0, own_array(MOST_SIZES * COLUMNS, sizeof(double))};
    for (int64_t bytes = c->min_size; bytes < 2 * c->max_size; bytes *= 2)
        job->table.values[job->table.rows++ * COLUMNS + BYTES] =
            (double)(bytes < c->max_size ? bytes : c->max_size);
    job->steps_repeat = true;
    int status;
    do {
        status = collective_round(job, &k);
    } while (!status && job_step(job, false, "%lld sizes verified", (long long)job->table.rows));
    if (status)
        job->table.name = NULL;
    else
        collective_conclude(job);
    own_free(k.receive);
    own_free(k.send);
    own_free(k.counts);
    if (k.comm != MPI_COMM_WORLD)
        MUST(MPI_Comm_free(&k.comm));
    return status;
}

Estimate collective_estimate(const Job *job) {
    const Case *c = job->c;
    const Pattern *p = pattern_of(c);
    const double size = (double)((is(c->communicator, "row") ? 1 : c->grid.rows) *
                                 (is(c->communicator, "column") ? 1 : c->grid.cols));
    const double send = buffer_length(c, p->sends_each, size),
                 receive = buffer_length(c, p->receives_each, size);
    return (Estimate){
        .bytes = 8 * (send + receive * (1 + p->reduces)),
        .root_only = is(c->communicator, "world") ? 8 * (p->root_sends * send + p->root_receives * receive) : 0,
        .longest = fmax(send, receive)};
}
