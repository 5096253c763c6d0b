/* A BLACS process grid over all ranks, in row-major order. */
#ifndef MINISCF_GRID_H
#define MINISCF_GRID_H

#include <stdint.h>

typedef struct {
    int context;
    int rows, cols;
    int row, col; /* this rank's place */
    int rank, ranks;
    void (*sum)(double *values, int64_t count); /* share_sum, unless the grid is a watched program's */
} Grid;

/* Collective. rows x cols must equal the number of ranks. */
Grid grid_create(int rows, int cols);
void grid_destroy(const Grid *grid);

/* Rows of the most nearly square grid with rows <= columns. Needs no MPI. */
int grid_default_rows(int ranks);

/* How many of `n` indices, dealt out in blocks, fall to `place` of `places`. Needs no MPI. */
static inline int64_t grid_share(int64_t n, int64_t block, int64_t place, int64_t places) {
    const int64_t blocks = n / block, extra = blocks % places;
    return blocks / places * block + (place < extra ? block : place == extra ? n % block : 0);
}

#endif
