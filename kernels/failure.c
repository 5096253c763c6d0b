#include "kernels/failure.h"

#include "diag/probe/phase.h"
#include "kernels/checks/rounding.h"

#include <mpi.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

Failure failure;

int failure_set(const char *id, const char *call, const char *format, ...) {
    if (failure.id[0])
        return 1;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(failure.message, sizeof failure.message, format, arguments);
    va_end(arguments);
    snprintf(failure.id, sizeof failure.id, "%s", id);
    snprintf(failure.call, sizeof failure.call, "%s", call ? call : "");
    snprintf(failure.phase, sizeof failure.phase, "%s", phase_current());
    failure.rank = -1;
    return 1;
}

bool failure_is(const char *id) {
    return strcmp(failure.id, id) == 0;
}

void failure_clear(void) {
    failure = (Failure){.rank = -1};
}

int failure_agree(void) {
    int rank, ranks;
    MUST(MPI_Comm_rank(MPI_COMM_WORLD, &rank));
    MUST(MPI_Comm_size(MPI_COMM_WORLD, &ranks));
    const int mine[2] = {failure.id[0] ? rank : ranks, failure.id[0] != '\0'};
    int least[2];
    MUST(MPI_Allreduce(mine, least, 2, MPI_INT, MPI_MIN, MPI_COMM_WORLD));
    if (least[0] == ranks)
        return 0;
    if (!least[1] || ranks == 1)
        failure.rank = rank;
    MUST(MPI_Bcast(&failure, sizeof failure, MPI_BYTE, least[0], MPI_COMM_WORLD));
    if (!failure.id[0])
        phase_fatal(WRONG_RESULT,
                    "MPI_Allreduce reported success, but said that rank %d had failed, and it had not",
                    least[0]);
    return 1;
}

int failure_from_info(const char *routine, int info, const char *meaning) {
    if (info < -100)
        failure_set(LIBRARY_ERROR, routine, "%s returned info = %d: it refused entry %d of its argument %d",
                    routine, info, -info % 100, -info / 100);
    else if (info < 0)
        failure_set(LIBRARY_ERROR, routine, "%s returned info = %d: it refused its argument %d", routine, info,
                    -info);
    else if (info > 0)
        failure_set(LIBRARY_ERROR, routine, "%s returned info = %d: %s", routine, info, meaning);
    return failure_agree();
}

int failure_from_check(const char *routine, const char *output, double scaled_error) {
    if (!(scaled_error <= CHECK_LIMIT))
        failure_set(WRONG_RESULT, routine,
                    "%s reported success, but %s is wrong: scaled error %.3g (a right answer stays under %g)",
                    routine, output, scaled_error, CHECK_LIMIT);
    return failure_agree();
}

void failure_check_mpi(int code, const char *call) {
    if (code == MPI_SUCCESS)
        return;
    char words[MPI_MAX_ERROR_STRING];
    int length;
    if (MPI_Error_string(code, words, &length) != MPI_SUCCESS)
        words[0] = '\0';
    phase_fatal(LIBRARY_ERROR, "%.*s returned error %d: %s", (int)strcspn(call, "("), call, code, words);
}
