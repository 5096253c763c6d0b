#include "app/preload/call.h"

#include "diag/probe/phase.h"

#include <limits.h>
#include <mpi.h>
#include <string.h>

#pragma weak Cblacs_gridinfo
#pragma weak Cdgsum2d
#pragma weak elpa_get_integer
void Cdgsum2d(int context, const char *scope, const char *topology, int m, int n, double *a, int lda, int row,
              int col);
void elpa_get_integer(void *handle, const char *name, int *value, int *error);

enum { DESC_CONTEXT = 1, DESC_ROW_BLOCK = 4, DESC_COL_BLOCK, DESC_FIRST_ROW, DESC_FIRST_COL, DESC_STRIDE };

static const Scalar widths[] = {{.width = 1, .bytes = sizeof(double)},
                                {.width = 2, .bytes = 2 * sizeof(double)}};

/* Where the latest call's grid sums. */
static int blacs_context;
static MPI_Comm elpa_lines[2];

static void *const *place_of(const Call *call, char role) {
    void *const *word = call->words;
    for (const char *letter = call->routine->roles; *letter; letter++) {
        if (*letter == role)
            return word;
        word += strchr("ABZ", *letter) ? 4 : 1;
    }
    return NULL;
}

void *call_argument(const Call *call, char role) {
    void *const *word = place_of(call, role);
    return word ? *word : NULL;
}

int call_integer(const Call *call, char role, int otherwise) {
    const int *value = call_argument(call, role);
    return value ? *value : otherwise;
}

static bool is_single(const Call *call) {
    return call->routine->precision == 's' || call->routine->precision == 'c';
}

static double real_at(const Call *call, const void *value) {
    return is_single(call) ? *(const float *)value : *(const double *)value;
}

double call_real(const Call *call, char role, double otherwise) {
    const void *value = call_argument(call, role);
    return value ? real_at(call, value) : otherwise;
}

char call_letter(const Call *call, char role, char otherwise) {
    const char *letter = call_argument(call, role);
    return (char)(letter ? *letter & ~('a' ^ 'A') : otherwise);
}

bool call_is_query(const Call *call) {
    return call_integer(call, 'k', 0) == -1 || call_integer(call, 'q', 0) == -1 ||
           call_integer(call, 'i', 0) == -1;
}

void call_keep_answer(const Call *call) {
    for (int i = 0; i < 3 && call->routine->kind != ROUTINE_PLAIN && call_integer(call, 'e', 0) == 0; i++) {
        void *const *length = place_of(call, "kqi"[i]);
        const double size = !length ? 0 : i == 2 ? *(const int *)length[-1] : real_at(call, length[-1]);
        call->routine->asked[i] = size > 0 && size <= INT_MAX ? (int)size : 0;
    }
}

static void sum_by_blacs(double *values, int64_t count) {
    Cdgsum2d(blacs_context, "All", " ", (int)count, 1, values, (int)count, -1, -1);
}

static void sum_by_lines(double *values, int64_t count) {
    for (int i = 0; i < 2; i++)
        if (PMPI_Allreduce(MPI_IN_PLACE, values, (int)count, MPI_DOUBLE, MPI_SUM, elpa_lines[i]) != MPI_SUCCESS)
            phase_fatal("miniscf", "MPI_Allreduce failed on ELPA's communicator");
}

static Matrix view(const Call *call, Grid grid, int block, int n, void *data, int stride) {
    const bool wide = call->routine->precision == 'c' || call->routine->precision == 'z';
    return (Matrix){{grid, block, &widths[wide]},
                    n,
                    n,
                    grid_share(n, block, grid.row, grid.rows),
                    grid_share(n, block, grid.col, grid.cols),
                    {[DESC_STRIDE] = stride},
                    data};
}

/* The library has not checked the arguments yet, so nothing in them is taken on trust. */
static void read_scalapack(Call *call, char role, int n, Matrix *matrix) {
    void *const *word = place_of(call, role);
    if (!word)
        return;
    const int *desc = word[3];
    Grid grid = {.context = desc[DESC_CONTEXT], .row = -1, .sum = sum_by_blacs};
    if (desc[0] == 1 && desc[2] >= n && desc[3] >= n && desc[DESC_ROW_BLOCK] > 0)
        Cblacs_gridinfo(grid.context, &grid.rows, &grid.cols, &grid.row, &grid.col);
    if (grid.row < 0 || desc[DESC_FIRST_ROW] < 0 || desc[DESC_FIRST_COL] < 0) {
        call->readable = false;
        return;
    }
    grid.row = (grid.row + grid.rows - desc[DESC_FIRST_ROW] % grid.rows) % grid.rows;
    grid.col = (grid.col + grid.cols - desc[DESC_FIRST_COL] % grid.cols) % grid.cols;
    *matrix = view(call, grid, desc[DESC_ROW_BLOCK], n, word[0], desc[DESC_STRIDE]);
    const bool whole = *(const int *)word[1] == 1 && *(const int *)word[2] == 1;
    call->shifted |= !whole || desc[DESC_FIRST_ROW] != 0 || desc[DESC_FIRST_COL] != 0;
    call->readable &=
        whole && desc[DESC_ROW_BLOCK] == desc[DESC_COL_BLOCK] && grid.context == call->a.layout.grid.context;
    blacs_context = call->a.layout.grid.context;
}

static int elpa_value(void *handle, const char *name) {
    int value = 0, error = 0;
    elpa_get_integer(handle, name, &value, &error);
    return error ? 0 : value;
}

/* Fortran passes a class as a descriptor, whose first word is what C knows as the handle. */
static void read_elpa(Call *call) {
    void *handle = place_of(call, 'x') ? *(void **)call_argument(call, 'x') : call_argument(call, 'c');
    if (!elpa_get_integer)
        return;
    const int n = elpa_value(handle, "na"), block = elpa_value(handle, "nblk"),
              stride = elpa_value(handle, "local_nrows");
    Grid grid = {.sum = sum_by_lines};
    elpa_lines[0] = PMPI_Comm_f2c(elpa_value(handle, "mpi_comm_rows"));
    elpa_lines[1] = PMPI_Comm_f2c(elpa_value(handle, "mpi_comm_cols"));
    if (n < 1 || block < 1 || PMPI_Comm_size(elpa_lines[0], &grid.rows) != MPI_SUCCESS ||
        PMPI_Comm_rank(elpa_lines[0], &grid.row) != MPI_SUCCESS ||
        PMPI_Comm_size(elpa_lines[1], &grid.cols) != MPI_SUCCESS ||
        PMPI_Comm_rank(elpa_lines[1], &grid.col) != MPI_SUCCESS)
        return;
    Matrix *const matrices[] = {&call->a, &call->b, &call->z};
    for (int i = 0; i < 3; i++)
        if (place_of(call, "abz"[i]))
            *matrices[i] = view(call, grid, block, n, call_argument(call, "abz"[i]), stride);
    call->triangle = 'U';
    call->wanted = elpa_value(handle, "nev");
    call->stages = elpa_value(handle, "solver");
    /* C passes the flag itself, and Fortran its address. */
    call->readable &=
        !(place_of(call, 'x') ? call_integer(call, 'd', 0) : (int)(intptr_t)call_argument(call, 'd'));
}

void call_read(Call *call) {
    const int n = call_integer(call, 'n', 0);
    call->readable = !is_single(call) && call_integer(call, 'y', 1) == 1;
    if (place_of(call, 'a')) {
        read_elpa(call);
    } else if (n > 0 && call_integer(call, 'm', n) == n && Cblacs_gridinfo) {
        read_scalapack(call, 'A', n, &call->a);
        read_scalapack(call, 'B', n, &call->b);
        if (call_letter(call, 'j', 'N') == 'V')
            read_scalapack(call, 'Z', n, &call->z);
        call->triangle = call_letter(call, 'u', 'L') == 'U' ? 'U' : 'L';
        call->wanted = call_letter(call, 'r', 'A') == 'I'
                           ? call_integer(call, 'h', n) - call_integer(call, 'l', 1) + 1
                           : n;
    }
    call->square = call->a.n > 0;
    call->readable &= call->square;
}

bool call_any(const Call *call, bool flag) {
    double votes = flag;
    call->a.layout.grid.sum(&votes, 1);
    return votes > 0;
}
