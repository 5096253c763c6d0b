/* For y = Z x with x[k] = cos k, A y must be Z W x, and Z^H y must be x. */
void check_eigenpairs(const Matrix *a, const Matrix *z, const Real *w, int count, double limit, double slack) {
    const int n = a->rows;
    double complex *y = calloc(3 * (size_t)n, sizeof *y), *r = y + n, *x = r + n;
    for (int k = 0; k < count; k++)
        for (int i = 0; i < n; i++) y[i] += at(z, i, k) * cos(k), r[i] -= at(z, i, k) * w[k] * cos(k);
    Czgsum2d(z->context, "All", " ", 2 * n, 1, y, 2 * n, -1, -1);
    for (int k = 0; k < n; k++)
        for (int i = 0; i < n; i++) r[i] += a->entry(a->seed, IS_COMPLEX, n, i, k) * y[k];
    for (int k = 0; k < count; k++)
        for (int i = 0; i < n; i++) x[k] += conj(at(z, i, k)) * y[i];
    Czgsum2d(z->context, "All", " ", n, 1, x, n, -1, -1);
    for (int k = 0; k < n; k++) {
        const double residual = cabs(r[k]), loss = k < count ? cabs(x[k] - cos(k)) : 0;
        if (!(residual <= limit && loss <= slack * limit))
            FAULT("expected errors below %.1g, observed %.2g in A Z - Z W, %.2g in Z^H Z - I", limit, residual, loss);
    }
}
