/* Plain sends, one rank at a time: the collectives may be the very thing that is broken, and their counts end
 * at 2 GiB. */
#include "diag/probe/journal.h"
#include "diag/probe/phase.h"
#include "diag/record/record.h"

#include <mpi.h>

static void must_gather(int code) {
    if (code != MPI_SUCCESS)
        phase_fatal("library-error", "MPI returned error %d while the record was gathered", code);
}

void record_gather(Record *record, const RankLog *log) {
    enum { TAG = 7531 };
    int rank, ranks;
    must_gather(MPI_Comm_rank(MPI_COMM_WORLD, &rank));
    must_gather(MPI_Comm_size(MPI_COMM_WORLD, &ranks));
    /* Pages that no log reaches are never touched. */
    char *bytes = text_malloc(sizeof(RankLog) * (size_t)(rank == 0 ? ranks : 1));
    int64_t length = journal_pack(log, bytes);
    ((RankHead *)bytes)->exit.state = RANK_FINISHED;
    if (rank != 0) {
        must_gather(MPI_Recv(NULL, 0, MPI_BYTE, 0, TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE));
        must_gather(MPI_Send(bytes, (int)length, MPI_BYTE, 0, TAG, MPI_COMM_WORLD));
        free(bytes);
        return;
    }
    for (int source = 1; source < ranks; source++) {
        must_gather(MPI_Send(NULL, 0, MPI_BYTE, source, TAG, MPI_COMM_WORLD));
        must_gather(MPI_Recv(bytes + length, sizeof(RankLog), MPI_BYTE, source, TAG, MPI_COMM_WORLD,
                             MPI_STATUS_IGNORE));
        length += ((const RankHead *)(bytes + length))->bytes;
    }
    record->bytes = bytes;
    record->length = (size_t)length;
    record_index(record);
}
