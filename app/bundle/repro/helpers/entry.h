void Czgsum2d(int, const char *, const char *, int, int, void *, int, int, int);

/* Entry (i, j), or 0 if another process holds it. */
double complex at(const Matrix *a, long i, long j) {
    const long k = place(a, i, j);
    if (k < 0) return 0;
    if (a->is_complex)
        return a->precision == 'z' ? ((double complex *)a->data)[k] : ((float complex *)a->data)[k];
    return a->precision == 'd' ? ((double *)a->data)[k] : ((float *)a->data)[k];
}
