/* Planted faults. PLANT names one, PLANT_SIZE scales it, and PLANT_RANK or PLANT_HOST confines it. */
#ifndef MINISCF_PLANT_H
#define MINISCF_PLANT_H

#include <dlfcn.h>
#include <mpi.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* Points `real` at the library's own function. */
#define FIND_REAL(real, name) ((real) ? (void *)0 : (*(void **)&(real) = dlsym(RTLD_NEXT, name)))

static inline bool planted(const char *name) {
    const char *plant = getenv("PLANT"), *only_rank = getenv("PLANT_RANK"), *only_host = getenv("PLANT_HOST");
    if (!plant || strcmp(plant, name) != 0)
        return false;
    int rank = 0;
    char host[64] = "";
    if (only_rank &&
        (PMPI_Comm_rank(MPI_COMM_WORLD, &rank) != MPI_SUCCESS || rank != strtol(only_rank, nullptr, 10)))
        return false;
    return !only_host || (gethostname(host, sizeof host) == 0 && strcmp(host, only_host) == 0);
}

static inline double plant_size(double usual) {
    const char *size = getenv("PLANT_SIZE");
    return size ? strtod(size, nullptr) : usual;
}

static inline double plant_clock(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static inline void plant_compute(double seconds) {
    for (const double end = plant_clock() + seconds; plant_clock() < end;)
        continue;
}

#endif
