/* Plain sends, one rank at a time: the collectives may be the very thing that is broken, and their counts end
 * at 2 GiB. */
#include "diag/base/index.h"
#include "diag/probe/phase.h"
#include "diag/record/logs.h"

#include <mpi.h>

enum { TAG = 7531 };

static void must_gather(int code) {
    if (code != MPI_SUCCESS)
        phase_fatal("library-error", "MPI returned error %d while the record was gathered", code);
}

static void receive_log(Record *record, int source) {
    MPI_Status status;
    int bytes;
    must_gather(MPI_Send(nullptr, 0, MPI_BYTE, source, TAG, MPI_COMM_WORLD));
    must_gather(MPI_Probe(source, TAG, MPI_COMM_WORLD, &status));
    must_gather(MPI_Get_count(&status, MPI_BYTE, &bytes));
    RESERVE(record->bytes, record->room, record->length + (size_t)bytes);
    must_gather(MPI_Recv(record->bytes + record->length, bytes, MPI_BYTE, source, TAG, MPI_COMM_WORLD,
                         MPI_STATUS_IGNORE));
    record->length += (size_t)bytes;
}

void record_gather(Record *record) {
    int rank, ranks;
    must_gather(MPI_Comm_rank(MPI_COMM_WORLD, &rank));
    must_gather(MPI_Comm_size(MPI_COMM_WORLD, &ranks));
    RankHead *packed = journal_pack();
    if (!packed)
        phase_fatal("memory-limit", "malloc refused a copy of the log");
    packed->exit.state = RANK_FINISHED;
    if (rank != 0) {
        must_gather(MPI_Recv(nullptr, 0, MPI_BYTE, 0, TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE));
        must_gather(MPI_Send(packed, (int)packed->bytes, MPI_BYTE, 0, TAG, MPI_COMM_WORLD));
        free(packed);
        return;
    }
    record->bytes = (char *)packed;
    record->length = record->room = (size_t)packed->bytes;
    for (int source = 1; source < ranks; source++)
        receive_log(record, source);
    logs_index(record);
}
