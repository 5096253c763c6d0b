#include "kernels/stencil/patch.h"

#include "diag/probe/phase.h"
#include "kernels/failure.h"
#include "kernels/random.h"

#include <math.h>
#include <mpi.h>

/* The parts follow their weights, and each has the least side. */
static void cut_axis(int64_t n, const double *weights, int parts, int64_t *cuts) {
    double all = 0, before = 0;
    for (int i = 0; i < parts; i++)
        all += weights[i];
    for (int i = 1; i < parts; i++) {
        before += weights[i - 1];
        cuts[i] = (int64_t)fmin(fmax((double)n * before / all, (double)(cuts[i - 1] + PATCH_LEAST_SIDE)),
                                (double)(n - (parts - i) * PATCH_LEAST_SIDE));
    }
    cuts[parts] = n;
}

/* Neighbours must share whole edges, so a row of patches has one height, which its slowest rank sets. */
int64_t *patch_cuts(const Grid *grid, int64_t n, const double *speeds) {
    const int rows = grid->rows, cols = grid->cols;
    int64_t *cuts = own_array(rows + cols + 2, sizeof *cuts);
    double *widths = own_array(rows + cols, sizeof *widths), *heights = widths + cols, fastest = 0;
    for (int i = 0; i < rows + cols; i++)
        widths[i] = speeds ? HUGE_VAL : 1;
    for (int rank = 0; speeds && rank < rows * cols; rank++) {
        heights[rank / cols] = fmin(heights[rank / cols], speeds[rank]);
        fastest = fmax(fastest, speeds[rank]);
    }
    for (int row = 0; speeds && row < rows; row++)
        heights[row] = fmax(heights[row], fastest / PATCH_MOST_IMBALANCE);
    for (int rank = 0; speeds && rank < rows * cols; rank++)
        widths[rank % cols] = fmin(widths[rank % cols], fmax(speeds[rank] / heights[rank / cols], 1));
    cut_axis(n, widths, cols, cuts);
    cut_axis(n, heights, rows, cuts + cols + 1);
    own_free(widths);
    return cuts;
}

Patch patch_of(const Grid *grid, int rank, const int64_t *cuts) {
    const int rows = grid->rows, cols = grid->cols, row = rank / cols, col = rank % cols;
    const int64_t *y_cuts = cuts + cols + 1;
    Patch patch = {.n = cuts[cols],
                   .cuts = cuts,
                   .x0 = cuts[col],
                   .y0 = y_cuts[row],
                   .neighbours = {{(row + rows - 1) % rows * cols + col, (row + 1) % rows * cols + col},
                                  {row * cols + (col + cols - 1) % cols, row * cols + (col + 1) % cols}}};
    patch.nx = cuts[col + 1] - patch.x0;
    patch.ny = y_cuts[row + 1] - patch.y0;
    patch.pitch = patch.nx + 2 * HALO;
    patch.plane = patch.pitch * (patch.ny + 2 * HALO);
    return patch;
}

void patch_prepare(Patch *patch, int64_t planes) {
    const int64_t side = (patch->nx > patch->ny ? patch->nx : patch->ny) + 2 * HALO;
    patch->buffers = own_array(4 * planes * HALO * side, sizeof(double));
}

typedef struct {
    int64_t x, y, nx, ny;
} Strip;

/* A strip that starts at `start` along the axis. Those in x run past the corners, so that no diagonal message
 * is needed. */
static Strip strip_at(const Patch *patch, int axis, int64_t start, int64_t width) {
    return axis == 0 ? (Strip){0, start, patch->nx, width}
                     : (Strip){start, -width, width, patch->ny + 2 * width};
}

static void copy_strip(const Patch *patch, const double *field, int64_t planes, Strip strip, double *buffer,
                       bool pack) {
    for (int64_t plane = 0; plane < planes; plane++)
        for (int64_t j = 0; j < strip.ny; j++, buffer += strip.nx) {
            double *cells = patch_row(patch, field, plane, strip.y + j) + strip.x;
            for (int64_t i = 0; i < strip.nx; i++)
                *(pack ? &buffer[i] : &cells[i]) = pack ? cells[i] : buffer[i];
        }
}

void patch_exchange(const Patch *patch, double *field, int64_t planes, int64_t width) {
    for (int axis = 0; axis < 2; axis++) {
        const int64_t size = axis == 0 ? patch->ny : patch->nx;
        const Strip shape = strip_at(patch, axis, 0, width);
        const int64_t count = planes * shape.nx * shape.ny;
        double *outgoing = patch->buffers, *incoming = outgoing + 2 * count;
        MPI_Request requests[4];
        phase_begin("pack");
        for (int side = 0; side < 2; side++)
            copy_strip(patch, field, planes, strip_at(patch, axis, side * (size - width), width),
                       outgoing + side * count, true);
        phase_end();
        phase_begin("wait");
        for (int side = 0; side < 2; side++)
            MUST(MPI_Irecv(incoming + side * count, (int)count, MPI_DOUBLE, patch->neighbours[axis][side],
                           1 - side, MPI_COMM_WORLD, &requests[side]));
        for (int side = 0; side < 2; side++)
            MUST(MPI_Isend(outgoing + side * count, (int)count, MPI_DOUBLE, patch->neighbours[axis][side], side,
                           MPI_COMM_WORLD, &requests[2 + side]));
        for (int i = 0; i < 4; i++)
            MUST(MPI_Wait(&requests[i], MPI_STATUS_IGNORE));
        phase_end();
        phase_begin("pack");
        for (int side = 0; side < 2; side++)
            copy_strip(patch, field, planes, strip_at(patch, axis, side ? size : -width, width),
                       incoming + side * count, false);
        phase_end();
    }
}

static uint64_t rows_digest(const Patch *patch, const double *first, int64_t pitch, int64_t plane) {
    uint64_t digest = 0;
    for (int64_t j = 0; j < patch->ny; j++)
        digest +=
            digest_of(first + j * pitch, patch->nx, (plane * patch->n + patch->y0 + j) * patch->n + patch->x0);
    return digest;
}

uint64_t patch_digest(const Patch *patch, const double *field, int64_t planes) {
    uint64_t digest = 0;
    for (int64_t plane = 0; plane < planes; plane++)
        digest += rows_digest(patch, patch_row(patch, field, plane, 0), patch->pitch, plane);
    return digest;
}

uint64_t patch_gather(const Patch *patch, const Grid *grid, const double *field, int64_t planes) {
    const int count = (int)(planes * patch->nx * patch->ny), gathered = grid->rank == 0 ? grid->ranks : 0;
    double *mine = own_workspace(count, sizeof *mine);
    double *whole = own_workspace(gathered ? planes * patch->n * patch->n : 0, sizeof *whole);
    int *counts = own_array(2 * gathered, sizeof *counts), *starts = counts + gathered;
    copy_strip(patch, field, planes, (Strip){0, 0, patch->nx, patch->ny}, mine, true);
    MUST(MPI_Gather(&count, 1, MPI_INT, counts, 1, MPI_INT, 0, MPI_COMM_WORLD));
    for (int rank = 1; rank < gathered; rank++)
        starts[rank] = starts[rank - 1] + counts[rank - 1];
    MUST(MPI_Gatherv(mine, count, MPI_DOUBLE, whole, counts, starts, MPI_DOUBLE, 0, MPI_COMM_WORLD));
    uint64_t digest = 0;
    for (int rank = 0; rank < gathered; rank++) {
        const Patch other = patch_of(grid, rank, patch->cuts);
        for (int64_t plane = 0; plane < planes; plane++)
            digest += rows_digest(&other, whole + starts[rank] + plane * other.nx * other.ny, other.nx, plane);
    }
    own_free(counts);
    own_free(whole);
    own_free(mine);
    return digest;
}
