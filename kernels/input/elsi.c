/* ELSI's .csc files, little-endian: sixteen header integers, n column starts, the row indices, then the values.
 * Each of the three arrays has a stream of its own, so that none is ever held. */
#include "kernels/failure.h"
#include "kernels/input/matrix_file.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>

enum { ELSI_HEADER = 16, ELSI_FIELD = 2, ELSI_ORDER = 3, ELSI_ELECTRONS = 4, ELSI_ENTRIES = 5 };

static int64_t next_integer(FILE *stream, size_t width) {
    int32_t narrow = -1;
    int64_t wide = -1;
    if (fread(width == sizeof wide ? (void *)&wide : (void *)&narrow, width, 1, stream) != 1)
        return -1;
    return width == sizeof wide ? wide : narrow;
}

/* Moves on to the column that holds the next entry. */
static int find_column(MatrixFile *file) {
    while (file->done == file->elsi.column_end) {
        const int64_t end =
            ++file->col + 1 < file->n ? next_integer(file->elsi.starts, file->elsi.width) - 1 : file->entries;
        if (end < file->done || end > file->entries)
            return failure_set(BAD_INPUT, nullptr, "%s: column %d starts at entry %lld, which is out of order",
                               file->path, file->col + 2, (long long)end + 1);
        file->elsi.column_end = end;
    }
    return 0;
}

static int elsi_next(MatrixFile *file, Entry *entry) {
    TRY(find_column(file));
    const int64_t row = next_integer(file->elsi.rows, sizeof(int32_t));
    double value[2] = {0, 0};
    file->done++;
    if (row < 1 || row > file->n)
        return failure_set(BAD_INPUT, nullptr, "%s: entry %lld is in row %lld, and rows run from 1 to %d",
                           file->path, (long long)file->done, (long long)row, file->n);
    if (fread(value, sizeof(double) << file->is_complex, 1, file->elsi.values) != 1 ||
        !(fabs(value[0]) + fabs(value[1]) <= MATRIX_FILE_LARGEST))
        return failure_set(BAD_INPUT, nullptr, "%s: entry %lld is not a number within %g", file->path,
                           (long long)file->done, MATRIX_FILE_LARGEST);
    *entry = (Entry){(int)row - 1, file->col, value[0], value[1]};
    return 0;
}

static void elsi_close(MatrixFile *file) {
    FILE *const streams[] = {file->elsi.starts, file->elsi.rows, file->elsi.values};
    for (int i = 0; i < 3; i++)
        if (streams[i])
            fclose(streams[i]);
}

static int open_at(const MatrixFile *file, int64_t offset, FILE **stream) {
    *stream = fopen(file->path, "rbe");
    if (!*stream || fseeko(*stream, offset, SEEK_SET) != 0)
        return failure_set(BAD_INPUT, nullptr, "cannot read %s: %s", file->path, strerror(errno));
    return 0;
}

int elsi_open(MatrixFile *file) {
    file->next = elsi_next;
    file->close = elsi_close;
    file->col = -1;
    TRY(open_at(file, sizeof(int32_t), &file->elsi.starts));
    /* With eight-byte integers, this is the upper half of the magic number. */
    file->elsi.width =
        next_integer(file->elsi.starts, sizeof(int32_t)) == 0 ? sizeof(int64_t) : sizeof(int32_t);
    if (fseeko(file->elsi.starts, 0, SEEK_SET) != 0)
        return failure_set(BAD_INPUT, nullptr, "%s must be a file that can be read twice, and no pipe",
                           file->path);
    int64_t header[ELSI_HEADER];
    for (int i = 0; i < ELSI_HEADER; i++)
        header[i] = next_integer(file->elsi.starts, file->elsi.width);
    const int64_t n = header[ELSI_ORDER], entries = header[ELSI_ENTRIES];
    if (n < 1 || n > MATRIX_FILE_MOST_ROWS || entries < 0 || entries > n * n ||
        (header[ELSI_FIELD] & ~1) != 0 || next_integer(file->elsi.starts, file->elsi.width) != 1)
        return failure_set(BAD_INPUT, nullptr,
                           "%s: the ELSI header is cut off or damaged (order %lld, %lld entries)", file->path,
                           (long long)n, (long long)entries);
    file->n = (int)n;
    file->entries = entries;
    file->is_complex = header[ELSI_FIELD];
    file->electrons =
        header[ELSI_ELECTRONS] > 0 && header[ELSI_ELECTRONS] <= 2 * n ? header[ELSI_ELECTRONS] : 0;

    const int64_t rows_at = (ELSI_HEADER + n) * (int64_t)file->elsi.width, values_at = rows_at + 4 * entries;
    const int64_t size = values_at + entries * (8 << file->is_complex);
    struct stat status = {};
    if (fstat(fileno(file->elsi.starts), &status) != 0 || status.st_size != size)
        return failure_set(BAD_INPUT, nullptr, "%s: the file has %lld bytes, and its header announces %lld%s",
                           file->path, (long long)status.st_size, (long long)size,
                           status.st_size < size ? ": it is cut off" : "");
    return open_at(file, rows_at, &file->elsi.rows) || open_at(file, values_at, &file->elsi.values);
}
