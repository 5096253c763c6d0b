#include "kernels/grid.h"

#include "kernels/scalapack.h"
#include "kernels/share.h"

Grid grid_create(int rows, int cols) {
    Grid grid = {.sum = share_sum};
    Cblacs_pinfo(&grid.rank, &grid.ranks);
    Cblacs_get(-1, 0, &grid.context);
    Cblacs_gridinit(&grid.context, "Row", rows, cols);
    Cblacs_gridinfo(grid.context, &grid.rows, &grid.cols, &grid.row, &grid.col);
    return grid;
}

void grid_destroy(const Grid *grid) {
    Cblacs_gridexit(grid->context);
}

int grid_default_rows(int ranks) {
    int best = 1;
    for (int rows = 2; rows <= ranks / rows; rows++)
        if (ranks % rows == 0)
            best = rows;
    return best;
}
