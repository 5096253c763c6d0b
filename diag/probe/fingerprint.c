#include "diag/probe/fingerprint.h"

#include "diag/probe/phase.h"

#include <mpi.h>
#include <stdio.h>

enum { FINGERPRINT_RANKS = 6, FINGERPRINT_SPOTS = 3 };

/* In a chain only one pair of ranks meets directly, and in a tree several do. A ring is a chain that starts at
 * another rank for each part of the message. */
static const char *shape_of(int ranks, int direct_pairs, bool varies) {
    if (direct_pairs >= 2)
        return "tree";
    if (varies)
        return "ring";
    return ranks >= 4 ? "chain" : "unknown";
}

/* Give rank i the value 1e30, rank j -1e30 and the others 1. Whatever is added before the two meet is lost to
 * rounding, so the sum counts the ranks that join later. Over pairs of ranks this draws the tree. */
Fingerprint fingerprint_take(int extra) {
    int rank = 0, ranks = 0, direct_pairs = 0, used = 0;
    int code = MPI_Comm_rank(MPI_COMM_WORLD, &rank) | MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const int probed = ranks < FINGERPRINT_RANKS ? ranks : FINGERPRINT_RANKS, count = ranks + extra;
    double *values = own_array(2 * (int64_t)count, sizeof *values), *sums = values + count;
    Fingerprint print = {.counts = ""};
    bool varies = false;
    for (int i = 0; i < probed; i++)
        for (int j = i + 1; j < probed; j++) {
            for (int k = 0; k < count; k++)
                values[k] = rank == i ? 1e30 : rank == j ? -1e30 : 1;
            code |= MPI_Allreduce(values, sums, count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
            direct_pairs += sums[0] == ranks - 2;
            for (int spot = 0; spot < FINGERPRINT_SPOTS; spot++) {
                const double sum = sums[(count - 1) * spot / (FINGERPRINT_SPOTS - 1)];
                varies |= sum != sums[0];
                used += snprintf(print.counts + used, sizeof print.counts - (size_t)used, "%s%d",
                                 spot   ? ","
                                 : used ? " "
                                        : "",
                                 sum >= 0 && sum <= ranks ? (int)sum : -1);
            }
        }
    own_free(values);
    if (code != MPI_SUCCESS)
        phase_fatal("library-error", "MPI returned an error while the reduction fingerprint was taken");
    print.shape = shape_of(ranks, direct_pairs, varies);
    return print;
}
