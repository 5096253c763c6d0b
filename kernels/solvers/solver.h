/* What every eigensolver looks like, and the workspace that ScaLAPACK's share. */
#ifndef MINISCF_SOLVER_H
#define MINISCF_SOLVER_H

#include "kernels/checks/eigenpairs.h"

/* How a ScaLAPACK solver is called. */
typedef struct {
    bool queried;              /* pass exactly the workspace that the library asks for */
    int lwork, lrwork, liwork; /* where not 0, pass this many entries instead */
    double abstol, orfac;      /* for bisection and inverse iteration */
} SolverTuning;

typedef struct {
    Matrix *a;        /* destroyed */
    Matrix *b;        /* the overlap, for a generalized solver alone; destroyed */
    Matrix *z;        /* n x n; its first `wanted` columns get the vectors */
    double *values;   /* n */
    int wanted;       /* the lowest so many; some solvers find all anyway */
    const char *uplo; /* "L" or "U" */
    SolverTuning tuning;
} Eigenproblem;

typedef struct {
    void *work;
    double *rwork;
    int *iwork;
    int lwork, lrwork, liwork;
} Workspace;

/* One ScaLAPACK call; returns its info. */
typedef int SolverCall(const Eigenproblem *problem, Workspace *space);

/* The sizes from which a solver's workspace can be foreseen: order, block, vectors wanted, ranks, the largest
 * local rows and columns, and 1 or 2 for real or complex. */
typedef struct {
    double n, block, wanted, ranks, rows, cols, width;
} SolverSizes;

typedef struct {
    double longest; /* entries of the longest workspace array, which a 32-bit integer must count */
    double touched; /* doubles that become resident, the library's own allocations included */
} SolverNeed;

typedef struct {
    const char *name;
    const char *routines[2];                   /* real, complex */
    bool generalized;                          /* factors and reduces by itself */
    bool bisects;                              /* heeds abstol and orfac */
    bool needs_every_rank;                     /* to own a block */
    bool all_values, all_vectors;              /* what it finds, however few are wanted */
    double slack;                              /* see EigenAnswer */
    bool unscaled;                             /* likewise */
    int (*solve)(const Eigenproblem *problem); /* collective; returns an agreed failure */
    SolverCall *call;                          /* the ScaLAPACK call within that, if there is one */
    SolverNeed (*need)(const SolverSizes *sizes);
} Solver;

extern const Solver solver_evd, solver_evr, solver_evx, solver_ev, solver_gvx, solver_elpa1, solver_elpa2;

/* Collective. The entries of WORK that the call asks for. */
int solver_query(SolverCall *call, const Eigenproblem *problem);

/* Queries the workspace, allocates it, calls and frees it, as Siesta does in every step. Unless the problem
 * asks for the queried sizes, each array gets a margin, and the real one `extra` entries more. Returns info. */
int solver_call(SolverCall *call, const Eigenproblem *problem, int64_t extra);

/* The margin: the queries leave out what the routines' own helpers need at small sizes. */
double solver_margin(double n, double block, double rows, double cols);

/* Entries of the copy on a square grid in which p?syntrd reduces a lower triangle. */
double solver_reduction(const SolverSizes *sizes);

/* Doubles that evr and evx touch: that copy, or `vectors` entries of tridiagonal eigenvectors and the buffer
 * through which a rank's `spread` entries of Z arrive. */
double solver_reduction_touched(const SolverSizes *sizes, double vectors, double spread);

static inline const char *solver_routine(const Solver *solver, const Matrix *a) {
    return solver->routines[a->layout.scalar->width - 1];
}

#endif
