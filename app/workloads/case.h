/* A case with every value resolved: plain data, one field for each deck key (app/deck/keys.c says what they
 * mean). Times are in seconds and sizes in bytes; named values are in lower case. */
#ifndef MINISCF_CASE_H
#define MINISCF_CASE_H

#include "diag/base/streq.h"

#include <stdint.h>

enum { CASE_WORD = 16, CASE_PATH = 1024, CASE_LIST = 160 };

typedef struct {
    int64_t rows, cols;
} GridShape;

typedef struct {
    char workload[CASE_WORD];
    int64_t n, block, steps, seed;
    GridShape grid;
    char scalar[CASE_WORD];

    char calls[CASE_PATH], solve[CASE_WORD], step[CASE_WORD];

    char geometry[CASE_PATH];
    double temperature, tolerance;
    int64_t max_steps;

    char solver[CASE_WORD], workspace[CASE_WORD], triangle[CASE_WORD];
    char reduction[CASE_WORD];
    int64_t vectors, lwork, lrwork, liwork, column_block;
    double abstol, orfac;
    bool share_work, redistribute, regrid, keep_factor;

    char matrix[CASE_PATH], overlap[CASE_PATH], problem[CASE_WORD], spectrum[CASE_WORD];
    int64_t electrons;
    double condition;

    int64_t levels, fields, output_every;
    bool balance;

    char operation[CASE_WORD], layout[CASE_WORD], communicator[CASE_WORD], counts[CASE_WORD];
    int64_t min_size, max_size;

    bool force;
    double time_limit, hang_timeout, setup_threshold, slow_threshold;
    int64_t memory_limit, growth_threshold;
    char fail_on[CASE_LIST];
    char log_level[CASE_WORD];
    bool probe;
} Case;

#endif
