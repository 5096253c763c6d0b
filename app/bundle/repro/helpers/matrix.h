typedef struct {
    int context, m, n, mb, nb, rsrc, csrc, padding; /* as for descinit */
    int top, left, rows, cols, seed;                /* the part that counts, if that is not all */
    double complex (*entry)(int seed, int is_complex, int64_t n, int64_t i, int64_t j);
    int desc[9], nprow, npcol, myrow, mycol;
    Number *data;
} Matrix;

/* Where this process stores entry (i, j) of that part, or -1. */
long place(const Matrix *a, long i, long j) {
    const long row = (i += a->top) / a->mb, col = (j += a->left) / a->nb;
    if ((row + a->rsrc) % a->nprow != a->myrow || (col + a->csrc) % a->npcol != a->mycol) return -1;
    return row / a->nprow * a->mb + i % a->mb + (col / a->npcol * a->nb + j % a->nb) * a->desc[8];
}

Matrix create(Matrix a) {
    Cblacs_gridinfo(a.context, &a.nprow, &a.npcol, &a.myrow, &a.mycol);
    const int held = a.myrow < 0 ? 0 : numroc_(&a.m, &a.mb, &a.myrow, &a.rsrc, &a.nprow);
    const int width = a.myrow < 0 ? 0 : numroc_(&a.n, &a.nb, &a.mycol, &a.csrc, &a.npcol);
    memcpy(a.desc, (int[]){1, a.context, a.m, a.n, a.mb, a.nb, a.rsrc, a.csrc, held + !held + a.padding},
           sizeof a.desc);
    a.rows = a.rows ? a.rows : a.m, a.cols = a.cols ? a.cols : a.n;
    a.data = calloc((size_t)a.desc[8] * (size_t)width + 1, sizeof(Number));
    for (long j = 0, order = a.rows > a.cols ? a.rows : a.cols; a.entry && j < a.cols; j++)
        for (long i = 0; i < a.rows; i++)
            if (place(&a, i, j) >= 0) a.data[place(&a, i, j)] = (Number)a.entry(a.seed, IS_COMPLEX, order, i, j);
    return a;
}
