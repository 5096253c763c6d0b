/* What must be asked of MPI, BLACS or ELPA to make sense of a call's arguments. None of it communicates. */
#ifndef MINISCF_SHAPES_H
#define MINISCF_SHAPES_H

#include "diag/calls/constants.h"
#include "diag/probe/frame.h"

/* The fields of a ScaLAPACK descriptor. */
enum { DESC_TYPE, DESC_CONTEXT, DESC_M, DESC_N, DESC_MB, DESC_NB, DESC_RSRC, DESC_CSRC, DESC_LLD };

/* The entries of an array argument, as its ArrayLength says. */
int shape_length(const Frame *frame, int argument);

/* A bit for each argument that means nothing in this call, and so may hold anything. */
uint64_t shape_skipped(const Frame *frame);

/* The bytes that a successful call moved. */
int64_t shape_bytes(const Frame *frame);

/* All the items but MADE_NUMBER. */
void shape_members(MPI_Comm comm, int64_t made[MADE_ITEMS]);

/* This rank's row is -1 outside the grid. */
typedef struct {
    int rows, cols, row, col;
} GridPosition;
GridPosition shape_grid(int context);

/* ELPA's object in a call, as its C interface knows it; and one of its integers, or 0. */
void *shape_elpa_object(const Frame *frame);
int shape_elpa_integer(void *object, const char *name);

/* The grid of that object; all zeros before elpa_setup. */
GridPosition shape_elpa_grid(void *object, MPI_Comm lines[2]);

/* An argument of a row that the object holds; and the members of a new object's communicator. */
int shape_elpa_setting(const Frame *frame, const char *name);
void shape_elpa_members(const Frame *frame, int64_t made[MADE_ITEMS]);

#endif
