/* Give rank i the value 1e30, rank j -1e30 and the others 1. Whatever is added before the two meet is lost to
 * rounding, so the sum counts the ranks that join later. Over pairs of ranks this draws the tree, with no
 * timing. */
#include "diag/stack/survey.h"

#include <mpi.h>

enum { FINGERPRINT_RANKS = 6, FINGERPRINT_SPOTS = 3, FINGERPRINT_LARGE = 16384 };

/* In a chain only one pair of ranks meets directly, and in a tree several do. A ring is a chain that starts at
 * another rank for each part of the message. */
static const char *shape_of(int ranks, int direct_pairs, bool varies) {
    if (direct_pairs >= 2)
        return "tree";
    if (varies)
        return "ring";
    return ranks >= 4 ? "chain" : "unknown";
}

static json_t *fingerprint_at(int rank, int ranks, int count) {
    const int probed = ranks < FINGERPRINT_RANKS ? ranks : FINGERPRINT_RANKS;
    double *values = text_calloc(2 * (size_t)count, sizeof *values), *sums = values + count;
    Text counts = {0};
    int direct_pairs = 0;
    bool varies = false;
    for (int i = 0; i < probed; i++)
        for (int j = i + 1; j < probed; j++) {
            for (int k = 0; k < count; k++)
                values[k] = rank == i ? 1e30 : rank == j ? -1e30 : 1;
            survey_must(MPI_Allreduce(values, sums, count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD));
            direct_pairs += sums[0] == ranks - 2;
            for (int spot = 0; spot < FINGERPRINT_SPOTS; spot++) {
                const double sum = sums[(count - 1) * spot / (FINGERPRINT_SPOTS - 1)];
                varies |= sum != sums[0];
                text_add(&counts, "%s%.0f", spot ? "," : counts.length ? " " : "", sum);
            }
        }
    json_t *print = json_pack("{s:i, s:s, s:s}", "bytes", 8 * count, "shape",
                              shape_of(ranks, direct_pairs, varies), "counts", counts.data);
    text_free(&counts);
    free(values);
    return print;
}

json_t *survey_fingerprint(int rank, int ranks) {
    json_t *prints = json_array();
    /* Two ranks can add in one order only. A ring needs an entry for every rank. */
    for (int large = 0; large < 2 && ranks > 2; large++)
        json_array_append_new(prints, fingerprint_at(rank, ranks, ranks + (large ? FINGERPRINT_LARGE : 0)));
    return prints;
}
