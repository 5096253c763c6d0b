/* A Hermitian matrix in a Matrix Market or ELSI file, read an entry at a time. Every failure is bad input. */
#ifndef MINISCF_MATRIX_FILE_H
#define MINISCF_MATRIX_FILE_H

#include "kernels/input/lines.h"
#include "kernels/matrix.h"

/* Beyond this the checks' own products would overflow. */
#define MATRIX_FILE_LARGEST 1e100
enum { MATRIX_FILE_MOST_ROWS = 10000000 };

typedef struct {
    int row, col; /* from 0 */
    double re, im;
} Entry;

typedef struct MatrixFile {
    const char *path;
    bool any_shape; /* set it before market_open to read any matrix, and not only a Hermitian one */
    int n, cols;
    bool is_complex;
    bool one_triangle; /* the other follows by symmetry */
    int64_t electrons; /* 0 where the file does not say */
    int64_t entries, done;
    int (*next)(struct MatrixFile *file, Entry *entry); /* call it `entries` times */

    int row, col; /* where the reader is */
    union {
        struct {
            Lines lines;
            bool array, pattern, hermitian;
            int side; /* of the diagonal on which entries have stood so far: -1, 1, or 0 */
        } market;
        struct {
            FILE *starts, *rows, *values;
            size_t width;
            int64_t column_end;
        } elsi;
    };
    void (*close)(struct MatrixFile *file);
} MatrixFile;

/* Reads the header of either format. Needs no MPI. Call file->close afterwards, whatever the outcome. */
int matrix_file_open(MatrixFile *file, const char *path);
int market_open(MatrixFile *file);
int elsi_open(MatrixFile *file);
#define ELSI_MAGIC 170915

/* Collective. Rank 0 reads the file and streams it to the owners, into a new n x n matrix with both triangles,
 * which the caller frees, on failure too. */
int matrix_file_load(const char *path, const Layout *layout, int n, Matrix *a);

#endif
