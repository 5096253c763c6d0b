/* Faults inside the MPI library. */
#include "tests/faults/plant.h"

#include <stdio.h>
#include <sys/mman.h>

static void *volatile lost;

/* The tests say so in PLANT_NODES=many when a fault is to need several nodes. */
static bool here(const char *name) {
    const char *local = getenv("OMPI_COMM_WORLD_LOCAL_SIZE"), *all = getenv("OMPI_COMM_WORLD_SIZE");
    return planted(name) && (!getenv("PLANT_NODES") || (local && all && strcmp(local, all) != 0));
}

static void lose(size_t bytes) {
    lost = malloc(bytes);
    if (!lost)
        abort();
    memset(lost, 1, bytes);
}

/* Each eigensolve of tests/faults/solver.c arms the next broadcast, so that these faults come once a step. */
int plant_armed;

int MPI_Bcast(void *buffer, int count, MPI_Datatype type, int root, MPI_Comm comm) {
    static int step;
    if (plant_armed) {
        const size_t bytes = (size_t)plant_size(16384);
        plant_armed = 0;
        step++;
        if (here("leak") || (here("plateau") && step < 40))
            lose(bytes);
        if (here("mapped-leak"))
            lost =
                mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
        if (here("mpi-error") && step == 2)
            PMPI_Comm_call_errhandler(comm, MPI_ERR_INTERN);
    }
    static int calls;
    if (here("lazy-bcast") && type == MPI_DOUBLE && ++calls % 150 != 0)
        return MPI_SUCCESS;
    return PMPI_Bcast(buffer, count, type, root, comm);
}

int MPI_Comm_split(MPI_Comm comm, int colour, int key, MPI_Comm *part) {
    static int calls;
    if (here("slow-split") || (here("slow-first-split") && calls++ == 0))
        usleep((useconds_t)(1e6 * plant_size(0.3)));
    return PMPI_Comm_split(comm, colour, key, part);
}

int MPI_Gatherv(const void *sent, int count, MPI_Datatype type, void *got, const int *counts, const int *starts,
                MPI_Datatype got_type, int root, MPI_Comm comm) {
    const int code = PMPI_Gatherv(sent, count, type, got, counts, starts, got_type, root, comm);
    if (here("wrong-gatherv"))
        *(double *)got += 1e-9;
    return code;
}

int MPI_Isend(const void *sent, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
              MPI_Request *request) {
    if (here("wrong-send") && type == MPI_DOUBLE)
        ((double *)sent)[count / 2] += 1e-6;
    return PMPI_Isend(sent, count, type, to, tag, comm, request);
}
