/* Wrappers for the MPI functions that BLACS, ELPA and the workloads call, and other programs' common ones. Both
 * names of each are defined, because Open MPI's Fortran bindings go straight to PMPI_*. */
#include "diag/probe/account.h"

#include <mpi.h>

static int64_t bytes_of(int64_t count, MPI_Datatype type) {
    int size = 0;
    return count > 0 && type != MPI_DATATYPE_NULL && PMPI_Type_size(type, &size) == MPI_SUCCESS && size > 0
               ? count * size
               : 0;
}

/* On the root's side of an intercommunicator, `root` is negative and the type may be any value. */
static int64_t rooted_bytes(int root, const void *data, int count, MPI_Datatype type) {
    return root < 0 || data == MPI_IN_PLACE ? 0 : bytes_of(count, type);
}

static int peers(MPI_Comm comm) {
    int size = 0, inter = 0;
    return PMPI_Comm_test_inter(comm, &inter) == MPI_SUCCESS &&
                   (inter ? PMPI_Comm_remote_size(comm, &size) : PMPI_Comm_size(comm, &size)) == MPI_SUCCESS
               ? size
               : 0;
}

static int64_t total(const int counts[], MPI_Comm comm) {
    int64_t sum = 0;
    for (int i = peers(comm) - 1; i >= 0; i--)
        sum += counts[i];
    return sum;
}

static uintptr_t requests_live(int count, const MPI_Request requests[]) {
    uintptr_t live = 0;
    for (int i = 0; i < count; i++)
        live += requests[i] != MPI_REQUEST_NULL;
    return live;
}

static HandleUse requests_left(int count, const MPI_Request requests[], uintptr_t before) {
    return (HandleUse){HANDLE_REQUEST, (int64_t)requests_live(count, requests) - (int64_t)before, 0};
}

static HandleUse comm_made(const MPI_Comm *comm) {
    return *comm == MPI_COMM_NULL ? NO_HANDLE : (HandleUse){HANDLE_COMM, 1, (uintptr_t)*comm};
}

static HandleUse group_made(const MPI_Group *group) {
    return (HandleUse){HANDLE_GROUP, 1, (uintptr_t)*group};
}

static HandleUse type_made(const MPI_Datatype *type) {
    return (HandleUse){HANDLE_TYPE, 1, (uintptr_t)*type};
}

#define REQUEST_MADE ((HandleUse){HANDLE_REQUEST, 1, 0})
#define FREED(kind) ((HandleUse){kind, -1, before})

WRAP(MPI_Send, PMPI_Send, (const void *data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm),
     (data, count, type, to, tag, comm), 0, bytes_of(count, type), NO_HANDLE)
WRAP(MPI_Rsend, PMPI_Rsend, (const void *data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm),
     (data, count, type, to, tag, comm), 0, bytes_of(count, type), NO_HANDLE)
WRAP(MPI_Ssend, PMPI_Ssend, (const void *data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm),
     (data, count, type, to, tag, comm), 0, bytes_of(count, type), NO_HANDLE)
WRAP(MPI_Isend, PMPI_Isend,
     (const void *data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm, MPI_Request *request),
     (data, count, type, to, tag, comm, request), 0, bytes_of(count, type), REQUEST_MADE)
WRAP(MPI_Recv, PMPI_Recv,
     (void *data, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm, MPI_Status *status),
     (data, count, type, from, tag, comm, status), 0, bytes_of(count, type), NO_HANDLE)
WRAP(MPI_Irecv, PMPI_Irecv,
     (void *data, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm, MPI_Request *request),
     (data, count, type, from, tag, comm, request), 0, bytes_of(count, type), REQUEST_MADE)
WRAP(MPI_Sendrecv, PMPI_Sendrecv,
     (const void *data, int count, MPI_Datatype type, int to, int tag, void *got, int got_count,
      MPI_Datatype got_type, int from, int got_tag, MPI_Comm comm, MPI_Status *status),
     (data, count, type, to, tag, got, got_count, got_type, from, got_tag, comm, status), 0,
     bytes_of(count, type), NO_HANDLE)
WRAP(MPI_Sendrecv_replace, PMPI_Sendrecv_replace,
     (void *data, int count, MPI_Datatype type, int to, int tag, int from, int got_tag, MPI_Comm comm,
      MPI_Status *status),
     (data, count, type, to, tag, from, got_tag, comm, status), 0, bytes_of(count, type), NO_HANDLE)
WRAP(MPI_Wait, PMPI_Wait, (MPI_Request * request, MPI_Status *status), (request, status),
     requests_live(1, request), 0, requests_left(1, request, before))
WRAP(MPI_Test, PMPI_Test, (MPI_Request * request, int *done, MPI_Status *status), (request, done, status),
     requests_live(1, request), 0, requests_left(1, request, before))
WRAP(MPI_Waitall, PMPI_Waitall, (int count, MPI_Request requests[], MPI_Status *statuses),
     (count, requests, statuses), requests_live(count, requests), 0, requests_left(count, requests, before))
WRAP(MPI_Testall, PMPI_Testall, (int count, MPI_Request requests[], int *done, MPI_Status *statuses),
     (count, requests, done, statuses), requests_live(count, requests), 0,
     requests_left(count, requests, before))
WRAP(MPI_Waitany, PMPI_Waitany, (int count, MPI_Request requests[], int *index, MPI_Status *status),
     (count, requests, index, status), requests_live(count, requests), 0,
     requests_left(count, requests, before))
WRAP(MPI_Testany, PMPI_Testany, (int count, MPI_Request requests[], int *index, int *done, MPI_Status *status),
     (count, requests, index, done, status), requests_live(count, requests), 0,
     requests_left(count, requests, before))
WRAP(MPI_Waitsome, PMPI_Waitsome,
     (int count, MPI_Request requests[], int *done, int indices[], MPI_Status *statuses),
     (count, requests, done, indices, statuses), requests_live(count, requests), 0,
     requests_left(count, requests, before))
WRAP(MPI_Testsome, PMPI_Testsome,
     (int count, MPI_Request requests[], int *done, int indices[], MPI_Status *statuses),
     (count, requests, done, indices, statuses), requests_live(count, requests), 0,
     requests_left(count, requests, before))
WRAP(MPI_Request_free, PMPI_Request_free, (MPI_Request * request), (request), 0, 0, FREED(HANDLE_REQUEST))
WRAP(MPI_Probe, PMPI_Probe, (int from, int tag, MPI_Comm comm, MPI_Status *status), (from, tag, comm, status),
     0, 0, NO_HANDLE)
WRAP(MPI_Barrier, PMPI_Barrier, (MPI_Comm comm), (comm), 0, 0, NO_HANDLE)
WRAP(MPI_Bcast, PMPI_Bcast, (void *data, int count, MPI_Datatype type, int root, MPI_Comm comm),
     (data, count, type, root, comm), 0, rooted_bytes(root, NULL, count, type), NO_HANDLE)
WRAP(MPI_Ibcast, PMPI_Ibcast,
     (void *data, int count, MPI_Datatype type, int root, MPI_Comm comm, MPI_Request *request),
     (data, count, type, root, comm, request), 0, rooted_bytes(root, NULL, count, type), REQUEST_MADE)
WRAP(MPI_Reduce, PMPI_Reduce,
     (const void *data, void *got, int count, MPI_Datatype type, MPI_Op op, int root, MPI_Comm comm),
     (data, got, count, type, op, root, comm), 0, rooted_bytes(root, NULL, count, type), NO_HANDLE)
WRAP(MPI_Allreduce, PMPI_Allreduce,
     (const void *data, void *got, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm),
     (data, got, count, type, op, comm), 0, bytes_of(count, type), NO_HANDLE)
WRAP(MPI_Reduce_scatter, PMPI_Reduce_scatter,
     (const void *data, void *got, const int counts[], MPI_Datatype type, MPI_Op op, MPI_Comm comm),
     (data, got, counts, type, op, comm), 0, 0, NO_HANDLE)
WRAP(MPI_Iallreduce, PMPI_Iallreduce,
     (const void *data, void *got, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm,
      MPI_Request *request),
     (data, got, count, type, op, comm, request), 0, bytes_of(count, type), REQUEST_MADE)
WRAP(MPI_Gather, PMPI_Gather,
     (const void *data, int count, MPI_Datatype type, void *got, int got_count, MPI_Datatype got_type, int root,
      MPI_Comm comm),
     (data, count, type, got, got_count, got_type, root, comm), 0, rooted_bytes(root, data, count, type),
     NO_HANDLE)
WRAP(MPI_Gatherv, PMPI_Gatherv,
     (const void *data, int count, MPI_Datatype type, void *got, const int counts[], const int starts[],
      MPI_Datatype got_type, int root, MPI_Comm comm),
     (data, count, type, got, counts, starts, got_type, root, comm), 0, rooted_bytes(root, data, count, type),
     NO_HANDLE)
WRAP(MPI_Allgather, PMPI_Allgather,
     (const void *data, int count, MPI_Datatype type, void *got, int got_count, MPI_Datatype got_type,
      MPI_Comm comm),
     (data, count, type, got, got_count, got_type, comm), 0, data == MPI_IN_PLACE ? 0 : bytes_of(count, type),
     NO_HANDLE)
WRAP(MPI_Allgatherv, PMPI_Allgatherv,
     (const void *data, int count, MPI_Datatype type, void *got, const int counts[], const int starts[],
      MPI_Datatype got_type, MPI_Comm comm),
     (data, count, type, got, counts, starts, got_type, comm), 0,
     data == MPI_IN_PLACE ? 0 : bytes_of(count, type), NO_HANDLE)
WRAP(MPI_Scatter, PMPI_Scatter,
     (const void *data, int count, MPI_Datatype type, void *got, int got_count, MPI_Datatype got_type, int root,
      MPI_Comm comm),
     (data, count, type, got, got_count, got_type, root, comm), 0, rooted_bytes(root, got, got_count, got_type),
     NO_HANDLE)
WRAP(MPI_Scatterv, PMPI_Scatterv,
     (const void *data, const int counts[], const int starts[], MPI_Datatype type, void *got, int got_count,
      MPI_Datatype got_type, int root, MPI_Comm comm),
     (data, counts, starts, type, got, got_count, got_type, root, comm), 0,
     rooted_bytes(root, got, got_count, got_type), NO_HANDLE)
WRAP(MPI_Alltoall, PMPI_Alltoall,
     (const void *data, int count, MPI_Datatype type, void *got, int got_count, MPI_Datatype got_type,
      MPI_Comm comm),
     (data, count, type, got, got_count, got_type, comm), 0, bytes_of(got_count, got_type) * peers(comm),
     NO_HANDLE)
WRAP(MPI_Alltoallv, PMPI_Alltoallv,
     (const void *data, const int counts[], const int starts[], MPI_Datatype type, void *got,
      const int got_counts[], const int got_starts[], MPI_Datatype got_type, MPI_Comm comm),
     (data, counts, starts, type, got, got_counts, got_starts, got_type, comm), 0,
     bytes_of(total(got_counts, comm), got_type), NO_HANDLE)
WRAP(MPI_Comm_create, PMPI_Comm_create, (MPI_Comm comm, MPI_Group group, MPI_Comm *made), (comm, group, made),
     0, 0, comm_made(made))
WRAP(MPI_Comm_dup, PMPI_Comm_dup, (MPI_Comm comm, MPI_Comm *made), (comm, made), 0, 0, comm_made(made))
WRAP(MPI_Comm_split, PMPI_Comm_split, (MPI_Comm comm, int colour, int key, MPI_Comm *made),
     (comm, colour, key, made), 0, 0, comm_made(made))
WRAP(MPI_Comm_split_type, PMPI_Comm_split_type,
     (MPI_Comm comm, int kind, int key, MPI_Info info, MPI_Comm *made), (comm, kind, key, info, made), 0, 0,
     comm_made(made))
WRAP(MPI_Cart_create, PMPI_Cart_create,
     (MPI_Comm comm, int axes, const int sizes[], const int periodic[], int reorder, MPI_Comm *made),
     (comm, axes, sizes, periodic, reorder, made), 0, 0, comm_made(made))
WRAP(MPI_Cart_sub, PMPI_Cart_sub, (MPI_Comm comm, const int kept[], MPI_Comm *made), (comm, kept, made), 0, 0,
     comm_made(made))
WRAP(MPI_Intercomm_create, PMPI_Intercomm_create,
     (MPI_Comm comm, int leader, MPI_Comm bridge, int remote_leader, int tag, MPI_Comm *made),
     (comm, leader, bridge, remote_leader, tag, made), 0, 0, comm_made(made))
WRAP(MPI_Comm_free, PMPI_Comm_free, (MPI_Comm * comm), (comm), (uintptr_t)*comm, 0, FREED(HANDLE_COMM))
WRAP(MPI_Comm_group, PMPI_Comm_group, (MPI_Comm comm, MPI_Group *made), (comm, made), 0, 0, group_made(made))
WRAP(MPI_Group_incl, PMPI_Group_incl, (MPI_Group group, int count, const int ranks[], MPI_Group *made),
     (group, count, ranks, made), 0, 0, group_made(made))
WRAP(MPI_Group_free, PMPI_Group_free, (MPI_Group * group), (group), (uintptr_t)*group, 0, FREED(HANDLE_GROUP))
WRAP(MPI_Type_contiguous, PMPI_Type_contiguous, (int count, MPI_Datatype type, MPI_Datatype *made),
     (count, type, made), 0, 0, type_made(made))
WRAP(MPI_Type_vector, PMPI_Type_vector,
     (int count, int length, int stride, MPI_Datatype type, MPI_Datatype *made),
     (count, length, stride, type, made), 0, 0, type_made(made))
WRAP(MPI_Type_indexed, PMPI_Type_indexed,
     (int count, const int lengths[], const int starts[], MPI_Datatype type, MPI_Datatype *made),
     (count, lengths, starts, type, made), 0, 0, type_made(made))
WRAP(MPI_Type_create_struct, PMPI_Type_create_struct,
     (int count, const int lengths[], const MPI_Aint starts[], const MPI_Datatype types[], MPI_Datatype *made),
     (count, lengths, starts, types, made), 0, 0, type_made(made))
WRAP(MPI_Type_create_resized, PMPI_Type_create_resized,
     (MPI_Datatype type, MPI_Aint lower, MPI_Aint extent, MPI_Datatype *made), (type, lower, extent, made), 0,
     0, type_made(made))
WRAP(MPI_Type_commit, PMPI_Type_commit, (MPI_Datatype * type), (type), 0, 0,
     ((HandleUse){HANDLE_TYPE, 0, (uintptr_t)*type}))
WRAP(MPI_Type_free, PMPI_Type_free, (MPI_Datatype * type), (type), (uintptr_t)*type, 0, FREED(HANDLE_TYPE))
