#include "app/workloads/catalogue.h"

#include "app/workloads/workloads.h"

static const Workload workloads[] = {
    {"scf", complete_scf, scf_run, scf_estimate, 0},
    {"eigen", complete_eigen, eigen_run, eigen_estimate, 3},
    {"linear", complete_linear, linear_run, linear_estimate, 3},
    {"halo", complete_halo, halo_run, halo_estimate, 20},
    {"collective", complete_collective, collective_run, collective_estimate, 10},
    {"setup", complete_setup, setup_run, setup_estimate, 20},
};

const Workload *catalogue_workload(const char *name) {
    for (size_t i = 0; i < sizeof workloads / sizeof workloads[0]; i++)
        if (streq(workloads[i].name, name))
            return &workloads[i];
    return NULL;
}
