Vector scaled(const Real *s, Vector x) {
    for (int i = 0; i < x.length; i++) x.at[i] *= s[i];
    return x;
}
