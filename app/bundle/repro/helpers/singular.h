Vector scaled(const Matrix *a, const void *s, Vector x) {
    for (int i = 0; i < x.length; i++)
        x.at[i] *= strchr("sc", a->precision) ? ((const float *)s)[i] : ((const double *)s)[i];
    return x;
}
