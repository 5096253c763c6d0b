/* Faults at the start and the end of MPI. PLANT is init-, finalize- (before the library's own) or finalized-
 * (after it), and then crash, exit, kill, hang or spin. */
#include "tests/faults/plant.h"

#include <signal.h>
#include <stdio.h>

static const char *fault_at(const char *prefix) {
    const char *plant = getenv("PLANT");
    return plant && strncmp(plant, prefix, strlen(prefix)) == 0 && planted(plant) ? plant + strlen(prefix) : "";
}

static void strike(const char *fault) {
    if (strcmp(fault, "crash") == 0)
        raise(SIGSEGV);
    if (strcmp(fault, "exit") == 0)
        exit(0);
    if (strcmp(fault, "kill") == 0)
        raise(SIGKILL);
    while (strcmp(fault, "hang") == 0)
        pause();
    while (strcmp(fault, "spin") == 0)
        plant_compute(1);
}

int MPI_Init(int *argc, char ***argv) {
    const int code = PMPI_Init(argc, argv);
    strike(fault_at("init-"));
    return code;
}

int MPI_Finalize(void) {
    const char *after = fault_at("finalized-");
    strike(fault_at("finalize-"));
    const int code = PMPI_Finalize();
    strike(after);
    return code;
}
