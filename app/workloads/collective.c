/* One collective over a range of sizes, timed as the Intel MPI Benchmarks time it, with its contents verified.
 */
#include "app/workloads/workload.h"
#include "diag/probe/phase.h"
#include "kernels/failure.h"
#include "kernels/random.h"
#include "kernels/share.h"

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
    int shift; /* where in `send` this call's message starts */
} Collective;

static const double UNTOUCHED = -1;

/* Each call's message starts a cache line further into one fixed buffer. So every entry differs from call to
 * call, and no store of ours leaves the buffer dirty in a cache, which would change the times. */
enum { SHIFT_STEP = 8, SHIFTS = 61 };

/* Below this size a check takes less time than reading the memory at a phase's boundaries. */
enum { OWN_PHASE_BYTES = 32768 };

static const Pattern *pattern_of(const Case *c) {
    const Pattern *pattern = patterns;
    while (!streq(pattern->name, c->operation))
        pattern++;
    return pattern;
}

static void call_collective(const Collective *k) {
    const char *name = k->pattern->name;
    const int mine = k->counts[k->rank];
    double *send = k->send + k->shift;
    if (streq(name, "bcast") && k->pitch > k->height) {
        MPI_Datatype matrix; /* BLACS makes and frees such a type for every message */
        MUST(MPI_Type_vector(mine, k->height, k->pitch, MPI_DOUBLE, &matrix));
        MUST(MPI_Type_commit(&matrix));
        MUST(MPI_Bcast(k->rank == 0 ? send : k->receive, 1, matrix, 0, k->comm));
        MUST(MPI_Type_free(&matrix));
    } else if (streq(name, "bcast")) {
        MUST(MPI_Bcast(k->rank == 0 ? send : k->receive, mine, k->column, 0, k->comm));
    } else if (streq(name, "reduce")) {
        MUST(MPI_Reduce(send, k->receive, mine, k->column, MPI_SUM, 0, k->comm));
    } else if (streq(name, "allreduce")) {
        MUST(MPI_Allreduce(send, k->receive, mine, k->column, MPI_SUM, k->comm));
    } else if (streq(name, "gather")) {
        MUST(MPI_Gather(send, mine, k->column, k->receive, mine, k->column, 0, k->comm));
    } else if (streq(name, "gatherv")) {
        MUST(MPI_Gatherv(send, mine, k->column, k->receive, k->counts, k->starts, k->column, 0, k->comm));
    } else if (streq(name, "scatterv")) {
        MUST(MPI_Scatterv(send, k->counts, k->starts, k->column, k->receive, mine, k->column, 0, k->comm));
    } else if (streq(name, "allgatherv")) {
        MUST(MPI_Allgatherv(send, mine, k->column, k->receive, k->counts, k->starts, k->column, k->comm));
    } else {
        MUST(MPI_Alltoall(send, mine, k->column, k->receive, mine, k->column, k->comm));
    }
}

/* Entry i of a send buffer, before its sender's weight. Sums of these round, so their bits depend on the order.
 */
static double content(int64_t i) {
    return 1.5 + (double)(int32_t)((uint32_t)i * 2654435761U) * (1 / 4294967311.0);
}

static int parts_received(const Collective *k) {
    const Pattern *p = k->pattern;
    if (k->rank == 0 ? streq(p->name, "bcast") : p->root_receives)
        return 0;
    return p->receives_each ? k->size : 1;
}

static int64_t part_length(const Collective *k, int part) {
    return (int64_t)k->counts[k->pattern->receives_each ? part : k->rank] * k->pitch;
}

static double *part_start(const Collective *k, int part) {
    return k->receive + (int64_t)k->starts[part] * k->pitch;
}

static void wipe_received(const Collective *k) {
    for (int part = 0; part < parts_received(k); part++) {
        double *got = part_start(k, part);
        for (int64_t i = part_length(k, part) - 1; i >= 0; i--)
            got[i] = UNTOUCHED;
    }
}

/* The first of `count` entries that is not `weight` times the content from `origin` on, or `count`. */
static int64_t first_wrong(const double *got, int64_t count, double weight, int64_t origin, double rounding) {
    int64_t i = 0;
    while (i < count && fabs(got[i] - weight * content(origin + i)) <= rounding)
        i++;
    return i;
}

static void verify_part(const Collective *k, int part, int call) {
    const Pattern *p = k->pattern;
    const double *got = part_start(k, part), weight = p->reduces ? k->size * (k->size + 1.0) / 2 : part + 1;
    const double rounding = p->reduces ? 2 * weight * k->size * DBL_EPSILON : 0;
    const int64_t length = part_length(k, part), run = k->pitch > k->height ? k->height : length;
    const int64_t origin = k->shift + (p->sends_each ? (int64_t)k->starts[k->rank] * k->pitch : 0);
    for (int64_t i = 0; i < length && !failure.id[0];) {
        const int64_t gap = i + run, end = k->pitch > k->height ? i + k->pitch : length;
        i += first_wrong(got + i, run, weight, origin + i, rounding);
        while (i >= gap && i < end && got[i] == UNTOUCHED)
            i++;
        if (i < end)
            failure_set(
                WRONG_RESULT, p->call,
                "call %d of %s with %lld bytes left %.17g as entry %lld of part %d, where %.17g was due", call,
                p->call, 8LL * k->counts[0] * k->height, got[i], (long long)i, part,
                i < gap ? weight * content(origin + i) : UNTOUCHED);
    }
}

/* Uneven counts run through 1, 1.5, 0 and 0.5 times the size. */
static void shape_message(const Case *c, Collective *k, int64_t bytes) {
    const int count = (int)(bytes / 8);
    k->height = k->pitch = 1;
    k->column = MPI_DOUBLE;
    if (streq(c->layout, "strided")) {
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
        k->counts[rank] = count / k->height * (streq(c->counts, "uneven") ? (rank + 2) % 4 : 2) / 2;
        k->starts[rank] = rank && parts ? k->starts[rank - 1] + k->counts[rank - 1] : 0;
    }
}

static int repetitions_for(int64_t bytes) {
    return (int)fmin(fmax(16 * 1048576.0 / (double)bytes, 8), 100);
}

static void switch_phase(const char *name) {
    phase_end();
    phase_begin(name);
}

/* This rank's mean microseconds a call. As in the IMB, an untimed barrier separates the calls. */
static double time_size(Job *job, Collective *k, int64_t bytes) {
    phase_begin("check");
    shape_message(job->c, k, bytes);
    wipe_received(k);
    phase_end();
    const int timed = repetitions_for(bytes), warming = timed / 2;
    double seconds = 0;
    phase_begin(k->pattern->name);
    for (int call = 0; call < warming + timed; call++) {
        k->shift = call % SHIFTS * SHIFT_STEP;
        MUST(MPI_Barrier(k->comm));
        const double start = phase_clock();
        call_collective(k);
        seconds += call < warming ? 0 : phase_clock() - start;
        /* The others may still be in the call, and a check that competes for memory would lengthen their times.
         */
        MUST(MPI_Barrier(k->comm));
        if (bytes >= OWN_PHASE_BYTES)
            switch_phase("check");
        for (int part = 0; part < parts_received(k); part++)
            verify_part(k, part, call + 1);
        if (bytes >= OWN_PHASE_BYTES)
            switch_phase(k->pattern->name);
    }
    switch_phase("check");
    if (k->pattern->reduces && parts_received(k))
        job->digest += digest_of(k->receive, part_length(k, 0), 0);
    if (k->column != MPI_DOUBLE)
        MUST(MPI_Type_free(&k->column));
    phase_end();
    return 1e6 * seconds / timed;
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
    share_sum(times, table->rows);
    for (int64_t row = 0; row < table->rows; row++) {
        table->values[row * COLUMNS + T_AVG] += times[row] / job->layout.grid.ranks;
        table->values[row * COLUMNS + SPREAD] += pow(times[row] / job->layout.grid.ranks, 2);
    }
    /* Only an allreduce over all ranks leaves every rank with the same bits. */
    if (!streq(k->pattern->name, "allreduce") || k->comm != MPI_COMM_WORLD)
        job->digest = share_digest(job->digest);
    return failure_agree();
}

static void collective_conclude(Job *job) {
    const double rounds = (double)job->step;
    for (int64_t i = 0; i < job->table.rows; i++) {
        double *row = job->table.values + i * COLUMNS;
        row[REPETITIONS] = rounds * repetitions_for((int64_t)row[BYTES]);
        row[T_MAX] /= rounds;
        row[T_MIN] = -row[T_MAX];
        share_max(&row[T_MIN], 2);
        row[T_MIN] = -row[T_MIN];
        row[T_AVG] /= rounds;
        row[SPREAD] = 100 * sqrt(fmax(row[SPREAD] / rounds - row[T_AVG] * row[T_AVG], 0)) / row[T_AVG];
        snprintf(job->summary, sizeof job->summary, "contents verified; %.2f us on average at %.0f bytes",
                 row[T_AVG], row[BYTES]);
    }
}

/* Doubles in a buffer with one part, or with one for each of `size` ranks. */
static double buffer_length(const Case *c, bool each, double size) {
    return (double)c->max_size / 8 * (streq(c->layout, "strided") ? 2 : 1) *
           (each                         ? size + 0.5 * streq(c->counts, "uneven")
            : streq(c->counts, "uneven") ? 1.5
                                         : 1);
}

static int collective_run(Job *job) {
    const Case *c = job->c;
    const Grid *grid = &job->layout.grid;
    Collective k = {.pattern = pattern_of(c), .comm = MPI_COMM_WORLD};
    if (!streq(c->communicator, "world"))
        MUST(MPI_Comm_split(MPI_COMM_WORLD, streq(c->communicator, "row") ? grid->row : grid->col, grid->rank,
                            &k.comm));
    MUST(MPI_Comm_rank(k.comm, &k.rank));
    MUST(MPI_Comm_size(k.comm, &k.size));
    k.counts = own_array(2 * k.size, sizeof(int));
    k.starts = k.counts + k.size;
    const int64_t sent =
        k.rank && k.pattern->root_sends ? 0 : (int64_t)buffer_length(c, k.pattern->sends_each, k.size);
    k.send = own_array(sent + SHIFTS * SHIFT_STEP, sizeof *k.send);
    for (int64_t i = 0; i < sent + SHIFTS * SHIFT_STEP; i++)
        k.send[i] = (k.rank + 1) * content(i);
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
        job->table.name = nullptr;
    else
        collective_conclude(job);
    own_free(k.receive);
    own_free(k.send);
    own_free(k.counts);
    if (k.comm != MPI_COMM_WORLD)
        MUST(MPI_Comm_free(&k.comm));
    return status;
}

static Estimate collective_estimate(const Job *job) {
    const Case *c = job->c;
    const Pattern *p = pattern_of(c);
    const double size = (double)((streq(c->communicator, "row") ? 1 : c->grid.rows) *
                                 (streq(c->communicator, "column") ? 1 : c->grid.cols));
    const double send = buffer_length(c, p->sends_each, size),
                 receive = buffer_length(c, p->receives_each, size);
    return (Estimate){.bytes = 8 * (send + receive * (1 + p->reduces)),
                      .root_only = streq(c->communicator, "world")
                                       ? 8 * (p->root_sends * send + p->root_receives * receive)
                                       : 0,
                      .longest = fmax(send, receive)};
}

static int collective_complete(Deck *deck, Geometry *, Text *title) {
    Case *c = &deck->c;
    TRY(complete_operation(deck, "allreduce", COLLECTIVE_OPERATIONS, title));
    if (c->min_size > c->max_size && !deck_has(deck, "max_size"))
        c->max_size = c->min_size;
    if (c->min_size > c->max_size || c->min_size % 8 || c->max_size % 8)
        return deck_fail(
            deck, c->max_size % 8 ? "max_size" : "min_size",
            "min_size is %lld and max_size %lld bytes: they must be in that order, and multiples of 8",
            (long long)c->min_size, (long long)c->max_size);
    if (streq(c->counts, "uneven") && !in_word_list("gatherv scatterv allgatherv", c->operation))
        return deck_fail(deck, "counts", "%s takes the same count from every rank", c->operation);
    if (streq(c->layout, "strided") && in_word_list("reduce allreduce", c->operation))
        return deck_fail(
            deck, "layout",
            "MPI_SUM takes no strided type, and BLACS packs before it reduces: use layout=contiguous");
    text_add(title, " on %s, %s to %s, %s%s",
             streq(c->communicator, "world") ? "all ranks"
             : streq(c->communicator, "row") ? "each row"
                                             : "each column",
             text_bytes((double)c->min_size).s, text_bytes((double)c->max_size).s, c->layout,
             streq(c->counts, "uneven") ? ", uneven counts" : "");
    return 0;
}

const Workload workload_collective = {collective_complete, collective_run, collective_estimate, .steps = 10};
