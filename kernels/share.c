#include "kernels/share.h"

#include "diag/probe/phase.h"
#include "kernels/failure.h"
#include "kernels/random.h"

#include <float.h>
#include <math.h>
#include <mpi.h>

static void require_intact(bool intact, const char *call) {
    if (!intact)
        phase_fatal(WRONG_RESULT,
                    "%s reported success, but what it delivered fails the checksum that went with it", call);
}

/* A checksum covers so few values that its own rounding stays small. */
enum { CHECKSUM_SPAN = 64 };

typedef struct {
    double sum, size;
} Checksum;

/* The weights differ, so that values in the wrong places show too. */
static Checksum checksum_at(const double *values, int64_t count, int64_t span) {
    Checksum checksum = {0, 0};
    for (int64_t i = span * CHECKSUM_SPAN; i < count && i < (span + 1) * CHECKSUM_SPAN; i++) {
        const double term = values[i] * (1 + (double)(i % 251) / 256);
        checksum.sum += term;
        checksum.size += fabs(term);
    }
    return checksum;
}

/* The message is the values, their checksums, and a 1 that counts the ranks. */
void share_sum(double *values, int64_t count) {
    const int64_t spans = (count + CHECKSUM_SPAN - 1) / CHECKSUM_SPAN, length = count + 2 * spans + 1;
    int ranks;
    MUST(MPI_Comm_size(MPI_COMM_WORLD, &ranks));
    double *message = own_workspace(length, sizeof *message);
    Checksum *checksums = (Checksum *)(message + count);
    memcpy(message, values, (size_t)count * sizeof *values);
    for (int64_t span = 0; span < spans; span++)
        checksums[span] = checksum_at(values, count, span);
    message[length - 1] = 1;
    MUST(MPI_Allreduce(MPI_IN_PLACE, message, (int)length, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD));
    memcpy(values, message, (size_t)count * sizeof *values);
    require_intact(message[length - 1] == ranks, "MPI_Allreduce");
    for (int64_t span = 0; span < spans; span++) {
        const double error = fabs(checksum_at(values, count, span).sum - checksums[span].sum);
        const double explained = 2 * (CHECKSUM_SPAN + ranks) * DBL_EPSILON * checksums[span].size + DBL_MIN;
        const bool went_in_finite = checksums[span].size < DBL_MAX / 2; /* else the fault is not MPI's */
        require_intact(!went_in_finite || error <= explained, "MPI_Allreduce");
    }
    own_free(message);
}

/* Each value travels twice, and behind them a 1, so that a message of zeros shows. */
void share_max(double *values, int count) {
    double message[2 * SHARE_MOST_MAXIMA + 1];
    for (int i = 0; i < count; i++)
        message[i] = message[count + i] = isnan(values[i]) ? HUGE_VAL : values[i];
    message[2 * count] = 1;
    MUST(MPI_Allreduce(MPI_IN_PLACE, message, 2 * count + 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD));
    for (int i = 0; i < count; i++) {
        require_intact(message[i] == message[count + i] && message[2 * count] == 1 && !(message[i] < values[i]),
                       "MPI_Allreduce");
        values[i] = message[i];
    }
}

uint64_t share_digest(uint64_t digest) {
    int ranks;
    uint64_t message[2] = {digest, 1 - digest};
    MUST(MPI_Comm_size(MPI_COMM_WORLD, &ranks));
    MUST(MPI_Allreduce(MPI_IN_PLACE, message, 2, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD));
    require_intact(message[0] + message[1] == (uint64_t)ranks, "MPI_Allreduce");
    return message[0];
}

/* Only rank 0 fills its message, so a broadcast that delivers nothing shows too. */
void share_bytes(void *bytes, int count) {
    const int words = (count + 7) / 8;
    int rank;
    MUST(MPI_Comm_rank(MPI_COMM_WORLD, &rank));
    uint64_t *message = own_array(words + 1, sizeof *message);
    if (rank == 0) {
        memcpy(message, bytes, (size_t)count);
        message[words] = digest_of(message, words, 0);
    }
    MUST(MPI_Bcast(message, words + 1, MPI_UINT64_T, 0, MPI_COMM_WORLD));
    require_intact(message[words] == digest_of(message, words, 0), "MPI_Bcast");
    memcpy(bytes, message, (size_t)count);
    own_free(message);
}
