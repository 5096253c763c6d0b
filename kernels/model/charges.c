/* The parts of the model that change in every step: from charges to H, and from a density back to charges. */
#include "diag/probe/phase.h"
#include "kernels/checks/vector.h"
#include "kernels/model/model.h"
#include "kernels/share.h"

double model_set_charges(Model *model, const double *charges) {
    double complex *q = own_array(model->shell_count, sizeof *q);
    double *atom_charges = own_array(model->geometry->count, sizeof *atom_charges);
    for (int s = 0; s < model->shell_count; s++) {
        q[s] = charges[s];
        atom_charges[model->shells[s].atom] += charges[s];
    }
    double complex *coulomb = vector_product(&model->kernel, model->shell_count, q);
    double energy = 0;
    for (int s = 0; s < model->shell_count; s++) {
        const Shell *shell = &model->shells[s];
        const double on_site =
            elements[shell->element].third_order * atom_charges[shell->atom] * atom_charges[shell->atom];
        energy += charges[s] * (creal(coulomb[s]) / 2 + on_site / 3);
        for (int i = 0; i < shell->count; i++)
            model->potential[shell->first + i] = creal(coulomb[s]) + on_site;
    }
    own_free(coulomb);
    own_free(atom_charges);
    own_free(q);
    return energy;
}

void model_hamiltonian(const Model *model, Matrix *h) {
    const int64_t width = h->layout.scalar->width, count = h->rows * width;
    double *row_potential = own_array(count, sizeof *row_potential);
    for (int64_t k = 0; k < count; k++)
        row_potential[k] = model->potential[matrix_row(h, k / width)];
    for (int64_t j = 0; j < h->cols; j++) {
        const double *core = matrix_column(&model->core, j), *overlap = matrix_column(&model->overlap, j);
        const double potential = model->potential[matrix_col(h, j)];
        double *restrict column = matrix_column(h, j);
        for (int64_t k = 0; k < count; k++)
            column[k] = core[k] - overlap[k] * (row_potential[k] + potential) / 2;
    }
    own_free(row_potential);
}

/* The real part of P_ij conj(S_ij) is the plain product of their parts, so one loop serves real and complex. An
 * entry below the diagonal counts for its row and, as its mirror image, for its column. */
Traces model_charges(const Model *model, const Matrix *density, double *charges) {
    const int64_t width = density->layout.scalar->width, count = density->rows * width;
    double *population = own_array(model->n + 1, sizeof *population), *core_energy = population + model->n;
    double *by_row = own_array(count, sizeof *by_row);
    for (int64_t j = 0; j < density->cols; j++) {
        const int64_t col = matrix_col(density, j), below = matrix_rows_before(density, col + 1) * width;
        const double *p = matrix_column(density, j), *s = matrix_column(&model->overlap, j);
        const double *h0 = matrix_column(&model->core, j);
        double mulliken = 0, energy = 0;
        for (int64_t k = matrix_rows_before(density, col) * width; k < below; k++) {
            mulliken += p[k] * s[k];
            energy += p[k] * h0[k] / 2;
        }
        for (int64_t k = below; k < count; k++) {
            by_row[k] += p[k] * s[k];
            mulliken += p[k] * s[k];
            energy += p[k] * h0[k];
        }
        population[col] += mulliken;
        *core_energy += 2 * energy;
    }
    for (int64_t k = 0; k < count; k++)
        population[matrix_row(density, k / width)] += by_row[k];
    share_sum(population, model->n + 1);

    Traces traces = {.core_energy = *core_energy, .band_energy = *core_energy};
    for (int s = 0; s < model->shell_count; s++)
        charges[s] = elements[model->shells[s].element].shells[model->shells[s].kind].electrons;
    for (int i = 0; i < model->n; i++) {
        charges[model->shell_of[i]] -= population[i];
        traces.electrons += population[i];
        traces.band_energy -= population[i] * model->potential[i];
    }
    own_free(by_row);
    own_free(population);
    return traces;
}
