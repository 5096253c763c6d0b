#include "kernels/replay/saved.h"

#include "diag/probe/phase.h"
#include "kernels/failure.h"
#include "kernels/input/matrix_file.h"

char *saved_path(const List *list, const char *name) {
    return name[0] == '/' ? text_format("%s", name) : text_format("%s/%s", list->folder, name);
}

/* For each row or column of the part, where this rank stores it, from 1; or 0. */
static int64_t *places_of(const Axis *axis, int64_t length) {
    int64_t *places = own_array(length, sizeof *places);
    for (int64_t i = 0; i < axis->count; i++)
        places[axis->global[i]] = axis->local[i] + 1;
    return places;
}

/* Repeated entries add up. */
static void add_entry(const Operand *operand, int64_t row, int64_t col, double complex value) {
    const int64_t at = (col - 1) * operand_stride(operand) + row - 1;
    if (row > 0 && col > 0)
        number_set(operand->precision, operand->data, at,
                   number_get(operand->precision, operand->data, at) + value);
}

static int read_entries(MatrixFile *file, const Operand *operand) {
    int64_t *rows = places_of(&operand->rows, file->n), *cols = places_of(&operand->cols, file->cols);
    for (int64_t j = 0; j < operand->cols.count; j++)
        for (int64_t i = 0; i < operand->rows.count; i++)
            number_set(operand->precision, operand->data,
                       operand->cols.local[j] * operand_stride(operand) + operand->rows.local[i], 0);
    int status = 0;
    for (Entry entry; file->done < file->entries && !(status = file->next(file, &entry));) {
        add_entry(operand, rows[entry.row], cols[entry.col], complex_of(entry.re, entry.im));
        if (file->one_triangle && entry.row != entry.col)
            add_entry(operand, rows[entry.col], cols[entry.row], complex_of(entry.re, -entry.im));
    }
    own_free(cols);
    own_free(rows);
    return status;
}

int saved_load(const List *list, const char *name, const Operand *operand) {
    char *path = saved_path(list, name);
    MatrixFile file = {path, .any_shape = true};
    int status = market_open(&file);
    if (!status && (file.n != operand->need.rows || file.cols != operand->need.cols))
        status =
            lines_fail(&file.market.lines, "the matrix is %d x %d, and the list's call works on %lld x %lld",
                       file.n, file.cols, (long long)operand->need.rows, (long long)operand->need.cols);
    if (!status && file.is_complex && !strchr("cz", operand->precision))
        status = lines_fail(&file.market.lines, "the matrix is complex, and the list's routine is real");
    status = status || read_entries(&file, operand);
    file.close(&file);
    free(path);
    return status;
}

int saved_check(const List *list) {
    for (size_t k = 0; k < list->call_texts.count; k++) {
        const Call *call = &list->calls[k]->call;
        for (int i = 0; call->files && i < call->signature->count; i++)
            TRY(call->files[i] &&
                saved_load(list, call->files[i],
                           &(Operand){.precision = call->signature->precision,
                                      .need = recipe_need(call, call->signature->arguments[i].name)}));
    }
    return 0;
}
