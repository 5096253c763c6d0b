/* Operators on any datatype. The first adds bytes. The second keeps every other byte of its left side. */
static void combine(void *left, void *right, int count, MPI_Datatype type, int ordered) {
    int size;
    MPI_Type_size(type, &size);
    unsigned char *a = malloc(2 * (size_t)count * (size_t)size + 1), *b = a + (long)count * size;
    MPI_Pack(left, count, type, a, count * size, &(int){0}, MPI_COMM_SELF);
    MPI_Pack(right, count, type, b, count * size, &(int){0}, MPI_COMM_SELF);
    for (int i = 0; i < count * size; i++) b[i] = (unsigned char)(ordered && i % size % 2 ? a[i] : a[i] + b[i]);
    MPI_Unpack(b, count * size, &(int){0}, right, count, type, MPI_COMM_SELF);
    free(a);
}
void commuting(void *in, void *inout, int *count, MPI_Datatype *type) { combine(in, inout, *count, *type, 0); }
void ordered(void *in, void *inout, int *count, MPI_Datatype *type) { combine(in, inout, *count, *type, 1); }
