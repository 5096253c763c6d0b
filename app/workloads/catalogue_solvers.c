/* The solvers by name. */
#include "app/workloads/catalogue.h"
#include "app/workloads/scf.h"

static const Solver *const solvers[] = {
    &solver_evd,   &solver_evr,   &solver_evx, &solver_ev, &solver_gvx,
#ifdef MINISCF_ELPA
    &solver_elpa1, &solver_elpa2,
#endif
};

static const LinearMethod *const methods[] = {&linear_lu, &linear_cholesky, &linear_qr};

const Solver *catalogue_solver(const char *name) {
    if (streq(name, "warm"))
        return &solver_evd; /* which it falls back on */
    for (size_t i = 0; i < sizeof solvers / sizeof(const Solver *); i++)
        if (streq(solvers[i]->name, name))
            return solvers[i];
    return nullptr;
}

Job catalogue_job(const Case *c) {
    Job job = {.c = c,
               .solver = catalogue_solver(c->solver),
               .density_method = streq(c->solver, "warm") ? &scf_warm_method : nullptr};
    for (size_t i = 0; i < sizeof methods / sizeof(const LinearMethod *); i++)
        if (streq(methods[i]->name, c->solver))
            job.method = methods[i];
    return job;
}
