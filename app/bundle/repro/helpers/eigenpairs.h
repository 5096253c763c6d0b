/* For y = Z x with x[k] = cos k, A y must be Z W x, and Z^H y must be x. */
void check_eigenpairs(const Matrix *a, const Matrix *z, const void *w, int count, double limit, double slack) {
    const int n = a->rows, single = !!strchr("sc", a->precision);
    double complex *y = calloc(3 * (size_t)n, sizeof *y), *rest = y + n, *x = rest + n;
    for (int k = 0; k < count; k++)
        for (int i = 0; i < n; i++) {
            y[i] += at(z, i, k) * cos(k);
            rest[i] -= at(z, i, k) * cos(k) * (single ? ((const float *)w)[k] : ((const double *)w)[k]);
        }
    Czgsum2d(z->context, "All", " ", 2 * n, 1, y, 2 * n, -1, -1);
    for (int k = 0; k < n; k++)
        for (int i = 0; i < n; i++)
            rest[i] += a->entry(a->seed, a->is_complex, n, i, k) * y[k],
                x[k] += k < count ? conj(at(z, i, k)) * y[i] : 0;
    Czgsum2d(z->context, "All", " ", n, 1, x, n, -1, -1);
    for (int k = 0; k < n; k++)
        if (!(cabs(rest[k]) <= limit) || (k < count && !(cabs(x[k] - cos(k)) <= slack * limit)))
            FAULT("expected errors below %.1g, observed %.2g in A Z - Z W and %.2g in Z^H Z - I", limit,
                  cabs(rest[k]), k < count ? cabs(x[k] - cos(k)) : 0);
    free(y);
}
