/* Undoes the exchanges of rows. The process that holds an entry of the diagonal has its pivot. */
Vector unpivoted(const Matrix *a, const int *ipiv, Vector y) {
    for (int i = (a->rows < a->cols ? a->rows : a->cols) - 1; i >= 0; i--) {
        double complex pivot = place(a, i, i) < 0 ? 0 : ipiv[place(a, i, i) % a->desc[8]] - 1 - a->top;
        Czgsum2d(whole_grid, "All", " ", 1, 1, &pivot, 1, -1, -1);
        const int other = (int)creal(pivot);
        if (other < i || other >= y.length) FAULT("expected a pivot from %d on, observed %d", i + 1, other + 1);
        pivot = y.at[other], y.at[other] = y.at[i], y.at[i] = pivot;
    }
    return y;
}
