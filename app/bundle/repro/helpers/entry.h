void Czgsum2d(int, const char *, const char *, int, int, void *, int, int, int);
double complex at(const Matrix *a, long i, long j) { return place(a, i, j) < 0 ? 0 : a->data[place(a, i, j)]; }
