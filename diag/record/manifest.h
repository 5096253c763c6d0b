/* What a record's manifest says of its run, for those who judge it. Texts point into the record, and are ""
 * where it has none. */
#ifndef MINISCF_MANIFEST_H
#define MINISCF_MANIFEST_H

#include "diag/record/record.h"

/* The deck's keys of these names. */
typedef struct {
    double growth_threshold, memory_limit;                /* bytes */
    double hang_timeout, setup_threshold, slow_threshold; /* seconds, seconds and a factor */
    const char *fail_on;
} Limits;

/* The failure on which the ranks agreed. `rank` is negative if it is no single one's. */
typedef struct {
    const char *id, *message, *phase, *call;
    int64_t rank, step;
} AgreedFailure;

/* One of the user's settings, as the survey found it. */
typedef struct {
    const char *name, *asked, *source;
    const char *read; /* back from the library, or NULL */
    bool foreign;     /* it belongs to another MPI library */
    bool unknown;     /* the library has no such variable */
    bool closed;      /* its component is not open */
    bool dynamic_rules_off, differs_on_ranks;
    int64_t missing_on_ranks;
} Setting;

typedef struct {
    int64_t format, ranks;
    bool finished, stopped_early, cut_off;
    bool watched, has_replay; /* its replay.deck repeats something */
    bool is_replay;
    bool verified, workspace_given, workspace_queried, blas_kernel_forced;
    Limits limits;
    AgreedFailure failure;
    int64_t ranks_differ, steps_differ; /* the first step whose bits did, or 0 */
    const char *reduction_shape;        /* of a large MPI_Allreduce */
    Setting *settings;                  /* the caller frees them */
    size_t setting_count;
} Manifest;

Manifest manifest_of(const Record *record);

#endif
