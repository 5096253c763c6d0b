#include "app/preload/operands.h"

#include "diag/probe/phase.h"
#include "diag/probe/shapes.h"
#include "kernels/scalapack.h"

static const Scalar widths[] = {{.width = 1, .bytes = sizeof(double)},
                                {.width = 2, .bytes = 2 * sizeof(double)}};

/* Where the latest call's grid sums. */
static int blacs_context;
static MPI_Comm elpa_lines[2];

static const Word *words_of(const Operands *call, const char *name) {
    const Signature *signature = &call->frame->tracked->signature;
    const int at = signature_find(signature, name);
    // NOLINTNEXTLINE(clang-analyzer-core.NullPointerArithm): a routine with arguments has words
    return at < 0 ? nullptr : call->frame->words + signature->words[at];
}

void *operand(const Operands *call, const char *name) {
    const Word *words = words_of(call, name);
    return words ? *words : nullptr;
}

int operand_integer(const Operands *call, const char *name, int otherwise) {
    const int *value = operand(call, name);
    return value ? *value : otherwise;
}

double operand_real(const Operands *call, const char *name, double otherwise) {
    const double *value = operand(call, name);
    return value ? *value : otherwise;
}

char operand_letter(const Operands *call, const char *name, char otherwise) {
    const char *letter = operand(call, name);
    return (char)(letter ? *letter & ~('a' ^ 'A') : otherwise);
}

static char precision_of(const Frame *frame) {
    return (char)(frame->symbol->precision ? frame->symbol->precision : frame->tracked->signature.precision);
}

static void sum_by_blacs(double *values, int64_t count) {
    Cdgsum2d(blacs_context, "All", " ", (int)count, 1, values, (int)count, -1, -1);
}

static void sum_by_lines(double *values, int64_t count) {
    for (int i = 0; i < 2; i++)
        if (PMPI_Allreduce(MPI_IN_PLACE, values, (int)count, MPI_DOUBLE, MPI_SUM, elpa_lines[i]) != MPI_SUCCESS)
            phase_fatal("miniscf", "MPI_Allreduce failed on ELPA's communicator");
}

static Matrix view(const Operands *call, Grid grid, int block, int n, void *data, int stride) {
    return (Matrix){{grid, block, &widths[precision_of(call->frame) == 'z']},
                    n,
                    n,
                    grid_share(n, block, grid.row, grid.rows),
                    grid_share(n, block, grid.col, grid.cols),
                    {[DESC_LLD] = stride},
                    data};
}

/* The library has not checked the arguments yet, so nothing in them is taken on trust. */
static void read_scalapack(Operands *call, const char *name, int n, Matrix *matrix) {
    const Word *words = words_of(call, name);
    if (!words)
        return;
    const int *desc = words[3];
    const bool sound = desc[DESC_TYPE] == 1 && desc[DESC_M] >= n && desc[DESC_N] >= n && desc[DESC_MB] > 0 &&
                       desc[DESC_RSRC] >= 0 && desc[DESC_CSRC] >= 0;
    const GridPosition at = shape_grid(sound ? desc[DESC_CONTEXT] : -1);
    if (at.row < 0) {
        call->readable = false;
        return;
    }
    const Grid grid = {.context = desc[DESC_CONTEXT],
                       .rows = at.rows,
                       .cols = at.cols,
                       .row = (at.row + at.rows - desc[DESC_RSRC] % at.rows) % at.rows,
                       .col = (at.col + at.cols - desc[DESC_CSRC] % at.cols) % at.cols,
                       .sum = sum_by_blacs};
    *matrix = view(call, grid, desc[DESC_MB], n, words[0], desc[DESC_LLD]);
    const bool whole = *(const int *)words[1] == 1 && *(const int *)words[2] == 1;
    call->readable &= whole && desc[DESC_MB] == desc[DESC_NB] && grid.context == call->a.layout.grid.context;
    blacs_context = call->a.layout.grid.context;
}

static void read_elpa(Operands *call) {
    static const char *const names[] = {"a", "b", "z"};
    void *object = shape_elpa_object(call->frame);
    const int n = shape_elpa_integer(object, "na"), block = shape_elpa_integer(object, "nblk");
    const GridPosition at = shape_elpa_grid(object, elpa_lines);
    if (n < 1 || block < 1 || at.rows < 1)
        return;
    const Grid grid = {.rows = at.rows, .cols = at.cols, .row = at.row, .col = at.col, .sum = sum_by_lines};
    Matrix *const matrices[] = {&call->a, &call->b, &call->z};
    for (int i = 0; i < 3; i++)
        if (words_of(call, names[i]))
            *matrices[i] =
                view(call, grid, block, n, operand(call, names[i]), shape_elpa_integer(object, "local_nrows"));
    call->triangle = 'U';
    call->wanted = shape_elpa_integer(object, "nev");
    call->readable &= !frame_integer_at(call->frame, operand(call, "is_already_decomposed"));
}

Operands operands_of(const Frame *frame) {
    Operands call = {frame, frame->tracked->signature.role};
    call.readable = frame->symbol->convention != UNREADABLE &&
                    (precision_of(frame) == 'd' || precision_of(frame) == 'z') &&
                    operand_integer(&call, "ibtype", 1) == 1;
    call.is_elpa = frame->tracked->signature.is_elpa;
    const int n = call.readable ? operand_integer(&call, "n", 0) : 0;
    if (call.readable && call.is_elpa) {
        read_elpa(&call);
    } else if (n > 0) {
        read_scalapack(&call, "a", n, &call.a);
        read_scalapack(&call, "b", n, &call.b);
        if (operand_letter(&call, "jobz", 'N') == 'V')
            read_scalapack(&call, "z", n, &call.z);
        call.triangle = operand_letter(&call, "uplo", 'L') == 'U' ? 'U' : 'L';
        call.wanted = operand_letter(&call, "range", 'A') == 'I'
                          ? operand_integer(&call, "iu", n) - operand_integer(&call, "il", 1) + 1
                          : n;
    }
    call.readable &= call.a.n > 0;
    return call;
}

bool operands_any(const Operands *call, bool flag) {
    double votes = flag;
    call->a.layout.grid.sum(&votes, 1);
    return votes > 0;
}
