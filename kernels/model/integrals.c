/* The parts of the model that do not change during an SCF: basis, overlap, core Hamiltonian, Coulomb kernel. */
#include "diag/probe/phase.h"
#include "kernels/model/model.h"
#include "kernels/model/overlap.h"
#include "kernels/share.h"

#include <math.h>

enum { SHELL_KINDS = ELEMENT_COUNT * MOST_SHELLS };

static const ShellKind *kind_of(const Shell *shell) {
    return &elements[shell->element].shells[shell->kind];
}

static double separation(const Geometry *geometry, int a, int b, double r[3]) {
    for (int d = 0; d < 3; d++)
        r[d] = geometry->atoms[b].position[d] - geometry->atoms[a].position[d];
    return r[0] * r[0] + r[1] * r[1] + r[2] * r[2];
}

static void list_shells(Model *model) {
    const BasisSize size = geometry_size(model->geometry);
    model->shells = own_array(size.shells, sizeof(Shell));
    model->shell_of = own_array(size.orbitals, sizeof(int));
    model->electrons = (int)size.electrons;
    for (int atom = 0; atom < model->geometry->count; atom++) {
        const int element = (int)model->geometry->atoms[atom].element;
        for (int kind = 0; kind < elements[element].shell_count; kind++) {
            const int count = 2 * elements[element].shells[kind].expansion->l + 1;
            model->shells[model->shell_count] = (Shell){atom, element, kind, model->n, count};
            for (int i = 0; i < count; i++)
                model->shell_of[model->n++] = model->shell_count;
            model->shell_count++;
        }
    }
}

static double coordination(const Geometry *geometry, int a) {
    double sum = 0, r[3];
    for (int b = 0; b < geometry->count; b++) {
        const double r2 = separation(geometry, a, b, r);
        if (b == a || r2 > 25 * 25)
            continue;
        const double radii = elements[geometry->atoms[a].element].covalent_radius +
                             elements[geometry->atoms[b].element].covalent_radius;
        sum += 1 / (1 + exp(-16 * (4.0 / 3 * radii / BOHR_IN_ANGSTROM / sqrt(r2) - 1)));
    }
    return sum;
}

/* One rank computes each level and the others add zeros, so the bits are the same on any grid. */
static double *shell_levels(const Model *model, const Grid *grid) {
    static const double shift[3] = {0.006, -0.003, -0.005};
    double *levels = own_array(model->shell_count, sizeof *levels);
    double neighbours = 0;
    for (int s = 0; s < model->shell_count; s++) {
        const Shell *shell = &model->shells[s];
        if (shell->atom % grid->ranks != grid->rank)
            continue;
        if (shell->kind == 0)
            neighbours = coordination(model->geometry, shell->atom);
        levels[s] =
            kind_of(shell)->level / HARTREE_IN_EV * (1 + shift[kind_of(shell)->expansion->l] * neighbours);
    }
    share_sum(levels, model->shell_count);
    return levels;
}

static double element_pair_factor(int a, int b) {
    const int low = a < b ? a : b, high = a < b ? b : a;
    if (low == HYDROGEN)
        return high == HYDROGEN ? 0.96 : high == NITROGEN ? 1.04 : 1;
    return low == NITROGEN && high == SILICON ? 1.01 : 1;
}

/* K and the distance polynomial for shells on different atoms. */
static double hueckel_factor(const Shell *s, const Shell *t, double distance) {
    static const double k[3] = {1.85, 2.25, 2.0};
    const Element *a = &elements[s->element], *b = &elements[t->element];
    const int ls = kind_of(s)->expansion->l, lt = kind_of(t)->expansion->l;
    const bool s_diffuse = s->element == HYDROGEN && s->kind == 1;
    const bool t_diffuse = t->element == HYDROGEN && t->kind == 1;
    double factor = ((s_diffuse ? 2.85 : k[ls]) + (t_diffuse ? 2.85 : k[lt])) / 2;
    if (!s_diffuse && !t_diffuse) {
        const double difference = a->electronegativity - b->electronegativity;
        factor = (ls + lt == 1 ? 2.08 : factor) * element_pair_factor(s->element, t->element) *
                 (1 - 0.007 * difference * difference);
    }
    const double x = sqrt(distance * BOHR_IN_ANGSTROM / (a->radius + b->radius));
    return factor * ((1 + kind_of(s)->poly * x) * (1 + kind_of(t)->poly * x));
}

/* A shell's local rows or columns. A block boundary may cut a shell, even more than once. */
typedef struct {
    int shell;
    int64_t begin, end;
} LocalShell;

static int64_t local_shells(const Model *model, int64_t (*before)(const Matrix *, int64_t), LocalShell *list) {
    int64_t count = 0;
    for (int s = 0; s < model->shell_count; s++) {
        const Shell *shell = &model->shells[s];
        list[count] = (LocalShell){s, before(&model->overlap, shell->first),
                                   before(&model->overlap, shell->first + shell->count)};
        count += list[count].end > list[count].begin;
    }
    return count;
}

static void fill_shell_pair(Model *model, ShellPair *pairs, const double *levels, const LocalShell *rows,
                            const LocalShell *cols) {
    /* Both triangles are computed in the order of the lower one, so that they agree to the bit. */
    const bool lower = rows->shell >= cols->shell;
    const Shell *row = &model->shells[rows->shell], *col = &model->shells[cols->shell];
    const Shell *s = lower ? row : col, *t = lower ? col : row;
    ShellPair *pair =
        &pairs[(s->element * MOST_SHELLS + s->kind) * SHELL_KINDS + t->element * MOST_SHELLS + t->kind];
    if (pair->count == 0)
        overlap_prepare(pair, s->element, s->kind, t->element, t->kind);
    double r[3], block[MOST_ORBITALS][MOST_ORBITALS];
    const double r2 = separation(model->geometry, s->atom, t->atom, r);
    if (!overlap_block(pair, r, block))
        return;
    const double level = (levels[rows->shell] + levels[cols->shell]) / 2 *
                         (s->atom == t->atom ? 1 : hueckel_factor(s, t, sqrt(r2)));
    for (int64_t j = cols->begin; j < cols->end; j++)
        for (int64_t i = rows->begin; i < rows->end; i++) {
            const int64_t m = matrix_row(&model->overlap, i) - row->first;
            const int64_t n = matrix_col(&model->overlap, j) - col->first;
            const double overlap = lower ? block[m][n] : block[n][m];
            matrix_set(&model->overlap, i, j, overlap);
            matrix_set(&model->core, i, j, overlap * level);
        }
}

static void fill_overlap_and_core(Model *model, const Grid *grid) {
    double *levels = shell_levels(model, grid);
    ShellPair *pairs = own_array((int64_t)SHELL_KINDS * SHELL_KINDS, sizeof *pairs);
    LocalShell *rows = own_array(2 * (int64_t)model->shell_count, sizeof *rows),
               *cols = rows + model->shell_count;
    const int64_t row_count = local_shells(model, matrix_rows_before, rows);
    const int64_t col_count = local_shells(model, matrix_cols_before, cols);
    for (int64_t j = 0; j < col_count; j++)
        for (int64_t i = 0; i < row_count; i++)
            fill_shell_pair(model, pairs, levels, &rows[i], &cols[j]);
    own_free(rows);
    own_free(pairs);
    own_free(levels);
    matrix_rotate_phases(&model->overlap);
    matrix_rotate_phases(&model->core);
}

static double softness(const Shell *shell) {
    return 1 / (elements[shell->element].hardness * (1 + kind_of(shell)->kappa));
}

static void fill_kernel(Model *model) {
    Matrix *kernel = &model->kernel;
    struct {
        int atom;
        double softness;
    } *rows = own_array(kernel->rows, sizeof *rows);
    for (int64_t i = 0; i < kernel->rows; i++) {
        rows[i].atom = model->shells[matrix_row(kernel, i)].atom;
        rows[i].softness = softness(&model->shells[matrix_row(kernel, i)]);
    }
    for (int64_t j = 0; j < kernel->cols; j++) {
        const Shell *t = &model->shells[matrix_col(kernel, j)];
        const double soft = softness(t);
        double *column = matrix_column(kernel, j), r[3];
        for (int64_t i = 0; i < kernel->rows; i++) {
            const double mean = (rows[i].softness + soft) / 2;
            column[i] = 1 / sqrt(separation(model->geometry, rows[i].atom, t->atom, r) + mean * mean);
        }
    }
    own_free(rows);
}

Model model_create(const Geometry *geometry, const Layout *layout) {
    Model model = {.geometry = geometry};
    list_shells(&model);
    const Layout real = {layout->grid, layout->block, &scalar_real};
    model.overlap = matrix_new(layout, model.n, model.n);
    model.core = matrix_new(layout, model.n, model.n);
    model.kernel = matrix_new(&real, model.shell_count, model.shell_count);
    model.potential = own_array(model.n, sizeof(double));
    fill_overlap_and_core(&model, &layout->grid);
    fill_kernel(&model);
    return model;
}

void model_free(Model *model) {
    own_free(model->potential);
    matrix_free(&model->kernel);
    matrix_free(&model->core);
    matrix_free(&model->overlap);
    own_free(model->shell_of);
    own_free(model->shells);
}
