#include "diag/stack/survey.h"

#include "diag/probe/fingerprint.h"
#include "diag/probe/phase.h"

#include <math.h>
#include <mpi.h>

void dgemm_(const char *transa, const char *transb, const int *m, const int *n, const int *k,
            const double *alpha, const double *a, const int *lda, const double *b, const int *ldb,
            const double *beta, double *c, const int *ldc, size_t, size_t);

/* The best of many products that are each far shorter than a time slice, so a shared core does not lower it. */
static double best_gflops(double seconds) {
    const int n = 128;
    const double one = 1, zero = 0;
    double *a = own_array(2 * n * n, sizeof *a), shortest = HUGE_VAL;
    for (int i = 0; i < n * n; i++)
        a[i] = 1.0 / (1 + i % 17);
    double now = phase_clock();
    const double end = now + seconds;
    for (int done = 0; done < 20 || now < end; done++) {
        const double start = now;
        dgemm_("N", "N", &n, &n, &n, &one, a, &n, a, &n, &zero, a + n * n, &n, 1, 1);
        now = phase_clock();
        shortest = fmin(shortest, now - start);
    }
    own_free(a);
    return 2e-9 * n * n * n / shortest;
}

/* A rank that seems slow gets more tries, since a passing disturbance can only ever lower a rate. */
static void calibrate(NodeInfo *node) {
    for (int round = 0; round < 6; round++) {
        node->gflops = fmax(node->gflops, best_gflops(round ? 0.04 : 0.01));
        double extremes[2] = {node->gflops, -node->gflops};
        survey_must(MPI_Allreduce(MPI_IN_PLACE, extremes, 2, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD));
        if (-extremes[1] > 0.85 * extremes[0])
            break;
    }
}

static bool leads_node(int rank) {
    MPI_Comm node;
    int node_rank;
    survey_must(MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL, &node));
    survey_must(MPI_Comm_rank(node, &node_rank));
    survey_must(MPI_Comm_free(&node));
    return node_rank == 0;
}

/* A launcher passes ordinary variables to other nodes only when told to. Counts the ranks that lack each one,
 * and those that have another value, as a wrapper script may give them. */
static void count_missing(json_t *settings, int rank) {
    char *text = rank == 0 ? json_dumps(settings, JSON_COMPACT) : nullptr;
    int length = text ? (int)strlen(text) : 0;
    survey_must(MPI_Bcast(&length, 1, MPI_INT, 0, MPI_COMM_WORLD));
    if (!text)
        text = text_malloc((size_t)length);
    survey_must(MPI_Bcast(text, length, MPI_CHAR, 0, MPI_COMM_WORLD));
    json_t *copy = json_loadb(text, (size_t)length, 0, nullptr), *setting;
    const char *name;
    json_object_foreach (copy, name, setting) {
        const char *variable = json_text_at(setting, "variable"), *value = getenv(variable);
        json_t *mine = text_json(value ? value : "");
        int counts[2] = {variable[0] && !value, value && !json_equal(mine, json_object_get(setting, "asked"))};
        json_decref(mine);
        survey_must(MPI_Allreduce(MPI_IN_PLACE, counts, 2, MPI_INT, MPI_SUM, MPI_COMM_WORLD));
        if (rank == 0 && counts[0])
            json_object_set_new(json_object_get(settings, name), "missing_on_ranks", json_integer(counts[0]));
        if (rank == 0 && counts[1])
            json_object_set_new(json_object_get(settings, name), "differs_on_ranks", json_integer(counts[1]));
    }
    json_decref(copy);
    free(text);
}

static json_t *fingerprints(int ranks) {
    json_t *prints = json_array();
    for (int extra = 0; extra <= FINGERPRINT_LARGE && ranks > 2; extra += FINGERPRINT_LARGE) {
        const Fingerprint print = fingerprint_take(extra);
        json_array_append_new(prints, json_pack("{s:i, s:s, s:s}", "bytes", 8 * (ranks + extra), "shape",
                                                print.shape, "counts", print.counts));
    }
    return prints;
}

static json_t *transport_json(void) {
    Pairs transports = {};
    json_t *names = json_array();
    stack_transport(&transports);
    PAIRS_EACH (&transports, transport) {
        json_array_append_new(names, json_string(strchr(transport->name, '/') + 1));
    }
    pairs_free(&transports);
    return names;
}

json_t *survey_run(NodeInfo *node) {
    int rank, ranks;
    survey_must(MPI_Comm_rank(MPI_COMM_WORLD, &rank));
    survey_must(MPI_Comm_size(MPI_COMM_WORLD, &ranks));
    json_t *transport = rank == 0 ? transport_json() : nullptr;
    if (leads_node(rank))
        stack_read_topology(node);
    calibrate(node);
    json_t *fingerprint = fingerprints(ranks), *settings = rank == 0 ? survey_settings(node) : nullptr;
    count_missing(settings, rank);
    if (rank == 0)
        return json_pack("{s:o, s:o, s:o}", "transport", transport, "fingerprint", fingerprint, "settings",
                         settings);
    json_decref(fingerprint);
    return nullptr;
}
