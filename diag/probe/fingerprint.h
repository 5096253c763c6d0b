/* The order in which MPI_Allreduce adds, read from its result with no timing. */
#ifndef MINISCF_FINGERPRINT_H
#define MINISCF_FINGERPRINT_H

/* Doubles beyond one a rank in a message that counts as large. */
enum { FINGERPRINT_LARGE = 16384 };

typedef struct {
    const char *shape; /* "tree", "ring", "chain" or "unknown" */
    char counts[512];  /* for each pair of ranks, the sum at the start, middle and end of the message */
} Fingerprint;

/* Collective, for a message of one double a rank and `extra` more. Two ranks can add in one order only. */
Fingerprint fingerprint_take(int extra);

#endif
