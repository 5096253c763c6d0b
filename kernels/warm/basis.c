/* Where the warm solver's basis comes from. */
#include "diag/probe/phase.h"

#include "kernels/random.h"
#include "kernels/share.h"
#include "kernels/solvers/solver.h"
#include "kernels/warm/warm.h"

#include <math.h>

typedef void SingleHengst(const int *type, const char *uplo, const int *n, DISTRIBUTED, DISTRIBUTED,
                          float *scale, void *work, const int *lwork, int *info, size_t);
SingleHengst pssyngst_, pchengst_;
void pssyevd_(const char *jobz, const char *uplo, const int *n, DISTRIBUTED, float *w, DISTRIBUTED, void *work,
              const int *lwork, int *iwork, const int *liwork, int *info, size_t, size_t);
void pcheevd_(const char *jobz, const char *uplo, const int *n, DISTRIBUTED, float *w, DISTRIBUTED, void *work,
              const int *lwork, float *rwork, const int *lrwork, int *iwork, const int *liwork, int *info,
              size_t, size_t);

/* Single precision loses about this factor of its seven digits to the overlap. */
static const double MOST_INVERSE_OVERLAP = 3000;

double warm_matrices(double o) {
    const double v = 1 - o;
    return 3 + (3 + o + fmax(o, v) + 2 * o * o + v * v + 6 * o * v) / 2;
}

void warm_drop(Warm *w) {
    Matrix *const all[] = {&w->y,       &w->z,       &w->rotated,   &w->foo,       &w->fvo,    &w->fvv,
                           &w->foo_now, &w->fvo_now, &w->k,         &w->step,      &w->last_k, &w->last_step,
                           &w->square,  &w->tall,    &w->reference, &w->correction};
    for (size_t i = 0; i < sizeof all / sizeof(Matrix *); i++)
        matrix_free(all[i]);
    own_free(w->levels);
    w->levels = nullptr;
    w->ready = w->anchored = false;
}

/* S^-1 is X X^H. Power iteration approaches its norm from below, hence the factor. */
static double inverse_overlap_norm(const Matrix *x) {
    Matrix u = matrix_new(&x->layout, x->n, 1), v = matrix_new(&x->layout, x->n, 1);
    for (int64_t k = 0; k < dense_count(&u); k++)
        ((float *)u.data)[k] = (float)random_at(x->layout.grid.row, k);
    double norm = dense_norm(&u);
    for (int i = 0; i < 5; i++) {
        dense_multiply("HN", 1 / norm, x, &u, 0, &v);
        dense_multiply("NN", 1, x, &v, 0, &u);
        norm = dense_norm(&u);
    }
    matrix_free(&v);
    matrix_free(&u);
    return 2 * norm;
}

bool warm_has_gap(const Warm *w, const double *values) {
    double gap = values[w->occupied] - values[w->occupied - 1];
    share_max(&gap, 1);
    return gap > 1.1 * w->least_gap;
}

/* Takes `x`, in single precision, over as scratch. */
static bool take_basis(Warm *w, const Matrix *h, Matrix *x, const double *values) {
    const Layout *single = &x->layout;
    const int n = x->n, o = w->occupied, v = n - o;
    w->square = *x;
    w->inverse_overlap = inverse_overlap_norm(x);
    if (!(w->inverse_overlap < MOST_INVERSE_OVERLAP)) {
        warm_drop(w);
        return false;
    }
    w->y = matrix_new(single, n, o);
    w->z = matrix_new(single, n, v);
    dense_columns(x, 0, &w->y);
    dense_columns(x, o, &w->z);
    w->rotated = matrix_copy(&w->y);
    w->tall = matrix_new(single, n, o > v ? o : v);
    w->foo = matrix_new(single, o, o);
    w->foo_now = matrix_new(single, o, o);
    w->fvv = matrix_new(single, v, v);
    Matrix *const like_k[] = {&w->fvo, &w->fvo_now, &w->k, &w->step, &w->last_k, &w->last_step};
    for (size_t i = 0; i < sizeof like_k / sizeof(Matrix *); i++)
        *like_k[i] = matrix_new(single, v, o);
    w->levels = own_array(n, sizeof(double));
    if (single->grid.rank == 0)
        memcpy(w->levels, values, (size_t)n * sizeof(double));
    share_sum(w->levels, n);
    dense_shift(&w->foo, w->levels, 0);
    dense_shift(&w->fvv, w->levels + o, 0);
    w->reference = matrix_copy(h);
    w->margin = (w->levels[o] - w->levels[o - 1] - w->least_gap) / 8;
    w->moved = 1;
    return w->ready = true;
}

bool warm_adopt(Warm *warm, const Matrix *h, const Matrix *vectors, const double *values) {
    const Layout single = dense_single_layout(&h->layout);
    Matrix x = matrix_new(&single, h->n, h->n);
    dense_narrow(vectors, nullptr, &x);
    return take_basis(warm, h, &x, values);
}

/* The workspace is sized by the manual's formulas, since a query's answer in single precision is rounded. */
static bool single_eigenpairs(Matrix *a, Matrix *b, Matrix *x, double *values) {
    const Layout *layout = &a->layout;
    const bool real = layout->scalar->width == 1;
    const double rows = (double)grid_share(a->n, layout->block, 0, layout->grid.rows);
    const double cols = (double)grid_share(a->n, layout->block, 0, layout->grid.cols);
    const double margin = 2 * solver_margin(a->n, layout->block, rows, cols);
    const int lwork = (int)(margin + (real ? 2 * rows * cols : 0)),
              lrwork = real ? 1 : (int)(margin + 3 * rows * cols);
    const int liwork = 16 * (a->n + layout->block + layout->grid.ranks);
    void *work = own_workspace(lwork, layout->scalar->bytes);
    float *rwork = own_workspace(lrwork, sizeof(float)), *narrow = own_array(a->n, sizeof(float)), scale;
    int *iwork = own_workspace(liwork, sizeof(int)), info[2] = {0, 0};
    (real ? pssyngst_ : pchengst_)(&FIRST, "L", &a->n, WHOLE(a), WHOLE(b), &scale, work, &lwork, &info[0], 1);
    if (!isfinite(dense_norm(a))) /* the eigensolver would never return */
        info[1] = 1;
    else if (real)
        pssyevd_("V", "L", &a->n, WHOLE(a), narrow, WHOLE(x), work, &lwork, iwork, &liwork, &info[1], 1, 1);
    else
        pcheevd_("V", "L", &a->n, WHOLE(a), narrow, WHOLE(x), work, &lwork, rwork, &lrwork, iwork, &liwork,
                 &info[1], 1, 1);
    for (int i = 0; layout->grid.rank == 0 && i < a->n; i++) /* the others lack them if there is one block */
        values[i] = narrow[i];
    values[a->n] = info[0] != 0 || info[1] != 0;
    share_sum(values, a->n + 1);
    own_free(iwork);
    own_free(narrow);
    own_free(rwork);
    own_free(work);
    return values[a->n] == 0;
}

bool warm_start(Warm *warm, const Matrix *h, const Matrix *s) {
    const Layout single = dense_single_layout(&h->layout);
    const float one[2] = {1, 0};
    Matrix a = matrix_new(&single, h->n, h->n), b = matrix_new(&single, h->n, h->n),
           x = matrix_new(&single, h->n, h->n);
    double *values = own_array(h->n + 1, sizeof *values);
    dense_narrow(h, nullptr, &a);
    dense_narrow(s, nullptr, &b);
    bool works = dense_cholesky(&b) && single_eigenpairs(&a, &b, &x, values) && warm_has_gap(warm, values);
    if (works)
        single.scalar->trsm("L", "L", single.scalar->adjoint, "N", &x.n, &x.n, one, WHOLE(&b), WHOLE(&x));
    matrix_free(&b);
    matrix_free(&a);
    if (works)
        works = take_basis(warm, h, &x, values);
    else
        matrix_free(&x);
    own_free(values);
    return works;
}
