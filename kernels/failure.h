/* How a kernel fails. A function that can fail returns 0 or 1 and leaves the reason in `failure`. A collective
 * function returns the same value on every rank. */
#ifndef MINISCF_FAILURE_H
#define MINISCF_FAILURE_H

#define BAD_INPUT "bad-input"
#define WRONG_RESULT "wrong-result"
#define LIBRARY_ERROR "library-error"
#define NOT_CONVERGED "not-converged"

typedef struct {
    char id[24]; /* one of the names above, another finding's id, or "" */
    char phase[72];
    char call[24]; /* the library routine under suspicion, or "" */
    char message[1024];
    int rank; /* the first rank that failed alone, or -1 for a verdict on the work of all */
} Failure;

extern Failure failure;

/* Keeps the first failure of this rank and returns 1. Needs no MPI. `call` may be NULL. */
int failure_set(const char *id, const char *call, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

bool failure_is(const char *id);
void failure_clear(void);

/* Collective. Gives every rank the failure of the lowest rank that has one; returns whether there is one. */
int failure_agree(void);

/* Collective. Turns a non-zero ScaLAPACK `info` on any rank into an agreed library-error. `meaning` says what a
 * positive value stands for. */
int failure_from_info(const char *routine, int info, const char *meaning);

/* Collective. Turns a scaled error above CHECK_LIMIT on any rank into an agreed wrong-result. `output` names
 * what the routine made. */
int failure_from_check(const char *routine, const char *output, double scaled_error);

/* Ends the job unless `code` is MPI_SUCCESS: after an MPI error the ranks cannot count on reaching each other.
 */
void failure_check_mpi(int code, const char *call);

#define TRY(call)                                                                                              \
    do {                                                                                                       \
        if (call)                                                                                              \
            return 1;                                                                                          \
    } while (0)
#define MUST(call) failure_check_mpi(call, #call)

#endif
