/* What a workload is given, and what it hands back. */
#ifndef MINISCF_JOB_H
#define MINISCF_JOB_H

#include "app/workloads/case.h"
#include "kernels/diagonalise.h"
#include "kernels/linear.h"
#include "kernels/model/elements.h"

enum { JOB_RESULTS = 24 };

typedef struct {
    const char *name;
    enum { RESULT_REAL, RESULT_COUNT, RESULT_FLAG } type;
    double value;
} Result;

/* Rows of numbers. `values` comes from own_array and belongs to the job. */
typedef struct {
    const char *name;
    const char *const *columns; /* NULL for a plain list */
    int64_t width, rows;
    double *values;
} Table;

typedef struct {
    const Case *c;
    const Solver *solver;
    const struct DensityMethod *density_method; /* NULL to diagonalise in every step */
    const LinearMethod *method;

    Geometry geometry;                  /* the user's, on rank 0; else empty */
    int (*wish_to_stop)(void);          /* optional: non-zero if this rank wants the run to end */
    void (*progress)(const char *line); /* optional: called on rank 0 */

    Layout layout; /* the first grid */
    int64_t step;  /* completed */
    int stopped;   /* the highest wish that ended the run early, or 0 */
    int64_t share; /* of the work, on this rank */
    double started;

    uint64_t digest;      /* of this step's answer, which every rank should hold to the bit */
    bool steps_repeat;    /* every step should give the first one's digest */
    int64_t ranks_differ; /* the first step at which digests differed, or 0 */
    int64_t steps_differ;

    char summary[200]; /* the answer in words */
    Result results[JOB_RESULTS];
    int result_count;
    Table table;
} Job;

/* Collective. Makes the first grid, as a phase of its own. */
void job_start(Job *job, const Scalar *scalar);

/* Collective. Ends a step, with a line of progress, and returns whether another follows: every rank gets the
 * same answer. `done` ends a case that has no fixed number of steps. */
bool job_step(Job *job, bool done, const char *format, ...) __attribute__((format(printf, 3, 4)));

/* Sets, or replaces, a named result. */
void job_result(Job *job, Result result);

/* The block size of the case's 1 x P layout. */
int job_column_block(const Case *c);

/* The eigensolver route that the case asks for, and the layout in which H and S live. Collective. */
Diagonaliser job_diagonaliser(Job *job, Layout *home);

/* Adds what the route's checks measured to the results. */
void job_report_diagonaliser(Job *job, const Diagonaliser *diagonaliser);
void job_end_diagonaliser(const Job *job, Diagonaliser *diagonaliser, const Layout *home);

/* What a case will take on its fullest rank, foreseen without MPI. */
typedef struct {
    double bytes;         /* resident, above what MPI itself takes */
    double root_only;     /* the part of that which rank 0 alone needs */
    double longest;       /* entries of the longest array that a 32-bit integer must count */
    double redistributed; /* bytes of the largest local matrix that goes through p?gemr2d */
    double longest_phase; /* seconds that the size could explain on the slowest of machines; 0 if unknown */
    int64_t idle;         /* ranks with no part of the matrix */
} Estimate;

/* The sizes of the case's n x n matrix, and the estimate's parts that follow from them alone. */
SolverSizes job_sizes(const Case *c, Estimate *estimate);

/* The solver's part of an estimate, with `held` bytes beside it. `home` is the size of one matrix at home. */
Estimate job_estimate_solve(const Case *c, const Solver *solver, bool generalized, double held, double *home);

#endif
