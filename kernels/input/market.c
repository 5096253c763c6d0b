/* Matrix Market files (Boisvert, Pozo, Remington, NISTIR 5935). */
#include "kernels/failure.h"
#include "kernels/input/matrix_file.h"

#include <math.h>
#include <string.h>
#include <strings.h>

static bool named(const char *word, const char *name) {
    return word && strcasecmp(word, name) == 0;
}

static bool next_data_line(Lines *lines) {
    while (lines_next(lines)) {
        lines->line += strspn(lines->line, " \t");
        if (lines->line[0] && lines->line[0] != '%')
            return true;
    }
    return false;
}

static int read_banner(MatrixFile *file) {
    Lines *lines = &file->market.lines;
    char *cursor = "";
    while (!*cursor && lines_next(lines))
        cursor = lines_trim(lines->line);
    const char *banner = *cursor == '%' ? lines_word(&cursor) : "";
    if (!named(banner + strspn(banner, "%"), "MatrixMarket"))
        return lines_fail(lines,
                          "expected a first line such as '%%%%MatrixMarket matrix coordinate real symmetric', "
                          "or an ELSI .csc file");
    const char *object = lines_word(&cursor), *format = lines_word(&cursor), *field = lines_word(&cursor);
    const char *symmetry = lines_word(&cursor);
    if (!symmetry)
        return lines_fail(lines, "the banner is cut off: it needs an object, a format, a field and a symmetry");
    if (!named(object, "matrix"))
        return lines_fail(
            lines, "the file holds a '%.40s', and a square symmetric or Hermitian matrix is needed", object);
    file->market.array = named(format, "array");
    if (!file->market.array && !named(format, "coordinate"))
        return lines_fail(lines, "the format is '%.40s', and must be coordinate or array", format);
    file->is_complex = named(field, "complex");
    file->market.pattern = named(field, "pattern") && !file->market.array;
    if (!file->is_complex && !file->market.pattern && !named(field, "real") && !named(field, "double") &&
        !named(field, "integer"))
        return lines_fail(lines, "the field is '%.40s', and must be real, integer or complex", field);
    if (named(symmetry, "skew-symmetric"))
        return lines_fail(lines, "the matrix is skew-symmetric, and a symmetric or Hermitian one is needed");
    file->market.hermitian = named(symmetry, "hermitian");
    file->one_triangle = file->market.hermitian || named(symmetry, "symmetric");
    if (!file->one_triangle && !named(symmetry, "general"))
        return lines_fail(lines, "the symmetry is '%.40s', and must be general, symmetric or hermitian",
                          symmetry);
    return 0;
}

static int refuse_more(MatrixFile *file) {
    if (next_data_line(&file->market.lines))
        return lines_fail(&file->market.lines, "more follows the %lld entries that the size line announces",
                          (long long)file->entries);
    return failure.id[0] != '\0';
}

static int read_sizes(MatrixFile *file) {
    Lines *lines = &file->market.lines;
    if (!next_data_line(lines))
        return lines_fail(lines, "the file is cut off before its size line");
    char *cursor = lines->line;
    int64_t rows, cols;
    if (!lines_integer(lines_word(&cursor), &rows) || !lines_integer(lines_word(&cursor), &cols) ||
        !(file->market.array || lines_integer(lines_word(&cursor), &file->entries)) || lines_word(&cursor) ||
        rows < 1 || cols < 1 || file->entries < 0)
        return lines_fail(lines, "expected the numbers of rows%s",
                          file->market.array ? " and columns" : ", columns and entries");
    if (rows != cols && (!file->any_shape || file->one_triangle))
        return lines_fail(lines, "the matrix is %lld x %lld, and a square symmetric or Hermitian one is needed",
                          (long long)rows, (long long)cols);
    if (rows > MATRIX_FILE_MOST_ROWS || cols > MATRIX_FILE_MOST_ROWS)
        return lines_fail(lines, "the order is %lld, and the most is %d",
                          (long long)(rows > cols ? rows : cols), MATRIX_FILE_MOST_ROWS);
    file->n = (int)rows;
    file->cols = (int)cols;
    if (file->market.array)
        file->entries = file->one_triangle ? rows * (rows + 1) / 2 : rows * cols;
    return file->entries == 0 && refuse_more(file);
}

static int read_index(const MatrixFile *file, char **cursor, int most, int *index) {
    const char *word = lines_word(cursor);
    int64_t value;
    if (!word)
        return lines_fail(&file->market.lines, "the entry is cut off");
    if (!lines_integer(word, &value) || value < 1 || value > most)
        return lines_fail(&file->market.lines, "the index is '%.40s', and must be from 1 to %d", word, most);
    *index = (int)value - 1;
    return 0;
}

static int read_value(const MatrixFile *file, char **cursor, double *value) {
    const char *word = lines_word(cursor);
    if (!word)
        return lines_fail(&file->market.lines, "the entry is cut off");
    if (!lines_real(word, value) || fabs(*value) > MATRIX_FILE_LARGEST)
        return lines_fail(&file->market.lines, "'%.40s' is not a number, with a decimal point and within %g",
                          word, MATRIX_FILE_LARGEST);
    return 0;
}

static int check_triangle(MatrixFile *file, Entry *entry) {
    const int side = (entry->row > entry->col) - (entry->row < entry->col);
    if (side * file->market.side < 0)
        return lines_fail(&file->market.lines,
                          "a symmetric file holds one triangle, and this one has entries in both: "
                          "if it lists them all, change its banner to general");
    if (side)
        file->market.side = side;
    if (side && file->market.hermitian)
        return 0;
    if (fabs(entry->im) > 1e-12 * fmax(fabs(entry->re), 1))
        return lines_fail(&file->market.lines, "the matrix is not Hermitian: %s has the imaginary part %g",
                          side ? "it is complex symmetric, and this entry" : "this diagonal entry", entry->im);
    entry->im = 0;
    return 0;
}

static int market_next(MatrixFile *file, Entry *entry) {
    Lines *lines = &file->market.lines;
    if (!next_data_line(lines))
        return lines_fail(lines, "the file is cut off after %lld of %lld entries", (long long)file->done,
                          (long long)file->entries);
    char *cursor = lines->line;
    *entry = (Entry){file->row, file->col, 1, 0};
    if (!file->market.array) {
        TRY(read_index(file, &cursor, file->n, &entry->row) ||
            read_index(file, &cursor, file->cols, &entry->col));
    } else if (++file->row == file->n) {
        file->col++;
        file->row = file->one_triangle ? file->col : 0;
    }
    TRY(!file->market.pattern && read_value(file, &cursor, &entry->re));
    TRY(file->is_complex && read_value(file, &cursor, &entry->im));
    const char *extra = lines_word(&cursor);
    if (extra && extra[0] != '%')
        return lines_fail(lines, "'%.40s' follows the entry: does the banner name the right format and field?",
                          extra);
    TRY(file->one_triangle && check_triangle(file, entry));
    return ++file->done == file->entries && refuse_more(file);
}

static void market_close(MatrixFile *file) {
    lines_close(&file->market.lines);
}

int market_open(MatrixFile *file) {
    file->next = market_next;
    file->close = market_close;
    return lines_open(&file->market.lines, file->path) || read_banner(file) || read_sizes(file);
}
