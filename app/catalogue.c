#include "app/catalogue.h"

#include "app/workloads/workloads.h"

static const Workload workloads[] = {
    {"scf", scf_run, scf_estimate, 0},
};

static const Solver *const solvers[] = {
    &solver_evd,
};

const Workload *catalogue_workload(const char *name) {
    for (size_t i = 0; i < sizeof workloads / sizeof workloads[0]; i++)
        if (is(workloads[i].name, name))
            return &workloads[i];
    return NULL;
}

const Solver *catalogue_solver(const char *name) {
    for (size_t i = 0; i < sizeof solvers / sizeof(const Solver *); i++)
        if (is(solvers[i]->name, name))
            return solvers[i];
    return NULL;
}

Job catalogue_job(const Case *c) {
    return (Job){.c = c, .solver = catalogue_solver(c->solver)};
}
