/* Only calls on a grid with rank 0 are saved, and rank 0 counts them. */
#include "app/preload/save_inputs.h"

#include "app/preload/call_view.h"
#include "app/preload/draft.h"
#include "app/preload/session.h"
#include "app/preload/steps.h"
#include "diag/probe/probe.h"
#include "diag/probe/watch_names.h"
#include "kernels/input/matrix_file.h"
#include "kernels/scalapack.h"

#include <math.h>

enum { PANEL_ENTRIES = 1 << 17 };

static CallView view;
static int64_t place;        /* of the call in this rank's list */
static bool holds_copies;    /* until the call has been checked */
static int64_t wrong_before; /* what the log said before that */

static bool is_input(int at) {
    return view.operands[at].data && recipe_reads(&view.call, view.call.signature->arguments[at].name);
}

/* A triangle that the routine does not read may hold anything. */
static double printable(double value) {
    return fabs(value) <= MATRIX_FILE_LARGEST ? value : 0;
}

/* Collective. It streams through rank 0, where it returns whether the draft is whole. */
static bool write_draft(const char *name, const Operand *a) {
    FILE *file = draft_open(name);
    const bool is_complex = strchr("cz", a->precision);
    const int64_t rows = a->need.rows, width = PANEL_ENTRIES / rows + 1;
    if (file)
        fprintf(file, "%%%%MatrixMarket matrix array %s general\n%lld %lld\n", is_complex ? "complex" : "real",
                (long long)rows, (long long)a->need.cols);
    for (int64_t first = 0, col = 0; first < a->need.cols; first += width) {
        const int64_t end = first + width < a->need.cols ? first + width : a->need.cols;
        const int entries = (int)((end - first) * rows);
        double complex *panel = own_array(entries, sizeof *panel);
        for (; col < a->cols.count && a->cols.global[col] < end; col++)
            for (int64_t row = 0; row < a->rows.count; row++)
                panel[(a->cols.global[col] - first) * rows + a->rows.global[row]] = number_get(
                    a->precision, a->data, a->cols.local[col] * operand_stride(a) + a->rows.local[row]);
        Cdgsum2d(view.context, "All", " ", 2 * entries, 1, (double *)panel, 2 * entries, -1, -1);
        for (int i = 0; file && i < entries; i++)
            fprintf(file, is_complex ? "%.17g %.17g\n" : "%.17g\n", printable(creal(panel[i])),
                    printable(cimag(panel[i])));
        own_free(panel);
    }
    return draft_close(file, name);
}

static void write_inputs(void) {
    SolveLog *log = &probe.log->head.solves;
    char *names[MOST_ARGUMENTS + 1] = {nullptr};
    bool whole = true;
    int64_t matrices = 0;
    steps_switch("save");
    for (int i = 0; i < view.call.signature->count; i++)
        if (is_input(i)) {
            names[i] = text_format(WATCH_INPUT, view.call.name, view.call.signature->arguments[i].name);
            whole &= write_draft(names[i], &view.operands[i]);
            matrices |= INT64_C(1) << i;
        }
    whole = call_view_any(&view, whole);
    for (int i = 0; i < view.call.signature->count; i++) {
        if (names[i])
            draft_settle(names[i], whole);
        free(names[i]);
    }
    if (!whole)
        return;
    log->saved_call = place;
    log->saved_matrices = matrices;
    snprintf(log->saved_routine, sizeof log->saved_routine, "%s", view.call.name);
}

static void copy_inputs(void) {
    for (int i = 0; i < view.call.signature->count; i++) {
        Operand *a = &view.operands[i];
        if (!is_input(i)) {
            a->data = nullptr;
            continue;
        }
        /* The array may end with the part's last entry. */
        const int64_t count =
            a->rows.count && a->cols.count
                ? a->cols.local[a->cols.count - 1] * operand_stride(a) + a->rows.local[a->rows.count - 1] + 1
                : 0;
        const size_t bytes = precision_bytes(a->precision);
        a->data = memcpy(own_workspace(count + 1, bytes), a->data, (size_t)count * bytes);
    }
}

void save_inputs_before(const Frame *frame, bool is_checked) {
    static int64_t calls;
    const WatchConfig *config = session.config;
    const bool on_failure = streq(config->saved_routine, SAVE_WRONG);
    if (!(on_failure ? is_checked : streq(config->saved_routine, frame->tracked->name)) ||
        !call_view_open(frame, &view))
        return;
    const int64_t wanted = config->numbers.saved_call;
    const bool due =
        on_failure ? probe.log->head.solves.saved_call == 0 : wanted == SAVE_LAST || wanted == ++calls;
    place = probe.log->head.listed_calls + 1;
    wrong_before = probe.log->head.solves.wrong_solve;
    const bool agreed = call_view_any(&view, session.rank == 0 && due);
    holds_copies = agreed && on_failure;
    if (holds_copies)
        return copy_inputs();
    if (agreed)
        write_inputs();
    call_view_close(&view);
}

void save_inputs_after(void) {
    if (!holds_copies)
        return;
    if (call_view_any(&view, probe.log->head.solves.wrong_solve != wrong_before))
        write_inputs();
    for (int i = 0; i < view.call.signature->count; i++)
        own_free(view.operands[i].data);
    call_view_close(&view);
    holds_copies = false;
}
