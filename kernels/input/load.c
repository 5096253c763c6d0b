/* Streams a matrix file from rank 0 to the ranks that own its entries. */
#include "diag/probe/phase.h"
#include "kernels/failure.h"
#include "kernels/input/matrix_file.h"
#include "kernels/random.h"
#include "kernels/share.h"

#include <math.h>
#include <mpi.h>
#include <string.h>
#include <sys/stat.h>

enum { LOAD_CHUNK = 16384 };

/* How far, relative to the largest entry, a general file may be from Hermitian. */
static const double LOAD_ASYMMETRY = 1e-10;

static void close_nothing(MatrixFile *) {}

int matrix_file_open(MatrixFile *file, const char *path) {
    memset(file, 0, sizeof *file);
    file->path = path;
    file->close = close_nothing;
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return failure_set(BAD_INPUT, nullptr, "%s is a folder or a pipe, and a matrix must be in a plain file",
                           path);
    int32_t magic = 0;
    FILE *stream = fopen(path, "rbe");
    const bool elsi = stream && fread(&magic, sizeof magic, 1, stream) == 1 && magic == ELSI_MAGIC;
    if (stream)
        fclose(stream);
    return elsi ? elsi_open(file) : market_open(file);
}

/* Every entry travels twice: as it is, and as its mirror image, which is marked by a complemented row. */
typedef struct {
    Entry *read, *sorted;
    int *counts, *starts; /* in bytes, for each rank */
} Chunk;

static int owner_of(const Layout *layout, const Entry *entry) {
    const int row = entry->row < 0 ? ~entry->row : entry->row;
    return row / layout->block % layout->grid.rows * layout->grid.cols +
           entry->col / layout->block % layout->grid.cols;
}

static void read_chunk(MatrixFile *file, const Layout *layout, const Chunk *chunk) {
    int count = 0;
    for (Entry e; count < 2 * LOAD_CHUNK && file->done < file->entries && !file->next(file, &e); count += 2) {
        chunk->read[count] = e;
        chunk->read[count + 1] = (Entry){~e.col, e.row, e.re, -e.im};
    }
    memset(chunk->counts, 0, (size_t)layout->grid.ranks * sizeof(int));
    for (int i = 0; i < count; i++)
        chunk->counts[owner_of(layout, &chunk->read[i])] += (int)sizeof(Entry);
    for (int rank = 0, end = 0; rank < layout->grid.ranks; rank++)
        chunk->starts[rank] = end += chunk->counts[rank];
    for (int i = count - 1; i >= 0; i--)
        chunk->sorted[(chunk->starts[owner_of(layout, &chunk->read[i])] -= (int)sizeof(Entry)) /
                      (int)sizeof(Entry)] = chunk->read[i];
}

/* Repeated entries add up, as is usual for the coordinate format. */
static int receive_chunk(const Chunk *chunk, Matrix *a, Matrix *mirror) {
    uint64_t sent = 0;
    for (int rank = 0; a->layout.grid.rank == 0 && rank < a->layout.grid.ranks; rank++)
        sent += digest_of((const char *)chunk->sorted + chunk->starts[rank], chunk->counts[rank] / 8, 0);
    int bytes;
    MUST(MPI_Scatter(chunk->counts, 1, MPI_INT, &bytes, 1, MPI_INT, 0, MPI_COMM_WORLD));
    MUST(MPI_Scatterv(chunk->sorted, chunk->counts, chunk->starts, MPI_BYTE, chunk->read, bytes, MPI_BYTE, 0,
                      MPI_COMM_WORLD));
    if (share_digest(sent - digest_of(chunk->read, bytes / 8, 0)) != 0)
        return failure_set(WRONG_RESULT, "MPI_Scatterv",
                           "the matrix entries that MPI_Scatterv delivered are not those that were sent");
    const int block = a->layout.block, rows = a->layout.grid.rows, cols = a->layout.grid.cols;
    for (const Entry *e = chunk->read; e < chunk->read + bytes / (int)sizeof(Entry); e++) {
        const int row = e->row < 0 ? ~e->row : e->row;
        if (e->row < 0 && mirror == a && row == e->col)
            continue;
        Matrix *target = e->row < 0 ? mirror : a;
        const int i = row / block / rows * block + row % block,
                  j = e->col / block / cols * block + e->col % block;
        matrix_set(target, i, j, matrix_get(target, i, j) + e->re + e->im * I);
    }
    return 0;
}

/* Rounding differences between the triangles are averaged away, so that solver and check see one matrix. */
static int symmetrise(const char *path, Matrix *a, const Matrix *mirror) {
    const int64_t count = a->rows * a->cols * a->layout.scalar->width;
    double largest = 0, *values = a->data;
    const double *mirrored = mirror->data;
    for (int64_t k = 0; k < count; k++)
        largest = fabs(values[k]) > largest ? fabs(values[k]) : largest;
    share_max(&largest, 1);
    for (int64_t k = 0; k < count; k++) {
        if (fabs(values[k] - mirrored[k]) <= LOAD_ASYMMETRY * largest) {
            values[k] = (values[k] + mirrored[k]) / 2;
            continue;
        }
        const int64_t width = a->layout.scalar->width;
        const long long row = matrix_row(a, k / width % a->rows) + 1,
                        col = matrix_col(a, k / width / a->rows) + 1;
        failure_set(BAD_INPUT, nullptr,
                    "%s: the matrix is not %s: %sentry (%lld, %lld) is %.12g, and of (%lld, %lld) %.12g", path,
                    width == 1 ? "symmetric" : "Hermitian",
                    k % width ? "the imaginary part of " : "the value of ", row, col, values[k], col, row,
                    k % width ? -mirrored[k] : mirrored[k]);
        break;
    }
    return failure_agree();
}

int matrix_file_load(const char *path, const Layout *layout, int n, Matrix *a) {
    const bool reader = layout->grid.rank == 0;
    MatrixFile file = {.close = close_nothing};
    if (reader && !matrix_file_open(&file, path) && file.n != n)
        failure_set(BAD_INPUT, nullptr, "%s changed while it was being read", path);
    int64_t shape[2] = {file.entries, file.one_triangle};
    share_bytes(shape, sizeof shape);

    *a = matrix_new(layout, n, n);
    Matrix mirror = shape[1] ? (Matrix){.data = nullptr} : matrix_new(layout, n, n);
    const Chunk chunk = {
        own_workspace(2 * LOAD_CHUNK, sizeof(Entry)), own_workspace(reader ? 2 * LOAD_CHUNK : 0, sizeof(Entry)),
        own_array(layout->grid.ranks, sizeof(int)), own_array(layout->grid.ranks, sizeof(int))};
    int status = failure_agree();
    for (int64_t sent = 0; !status && sent < shape[0]; sent += LOAD_CHUNK) {
        if (reader)
            read_chunk(&file, layout, &chunk);
        status = failure_agree() || receive_chunk(&chunk, a, mirror.data ? &mirror : a);
    }
    status = status || (mirror.data && symmetrise(path, a, &mirror));
    own_free(chunk.starts);
    own_free(chunk.counts);
    own_free(chunk.sorted);
    own_free(chunk.read);
    matrix_free(&mirror);
    file.close(&file);
    return status;
}
