long extent(MPI_Datatype type) {
    MPI_Aint lower, bytes;
    MPI_Type_get_extent(type, &lower, &bytes);
    return bytes;
}

/* Fills items with bytes that depend on their sender, their receiver and their position. */
void fill(char *buffer, int count, MPI_Datatype type, int from, int to) {
    int size;
    MPI_Type_size(type, &size);
    unsigned char *packed = calloc((size_t)count * (size_t)size + 1, 1);
    MPI_Pack(buffer, count, type, packed, count * size, &(int){0}, MPI_COMM_SELF);
    for (int i = 0; i < count * size; i++) {
        if (packed[i]) puts("Two blocks overlap, so nothing was tested."), MPI_Abort(MPI_COMM_WORLD, 2);
        packed[i] = (unsigned char)(1 + (i + i / 251 + 37 * from + 101 * (to + 1)) % 251);
    }
    MPI_Unpack(packed, count * size, &(int){0}, buffer, count, type, MPI_COMM_SELF);
    free(packed);
}

void compare(const char *call, const char *received, const char *expected, long bytes) {
    for (long i = 0; i < bytes; i++)
        if (received[i] != expected[i])
            FAULT("%s: at byte %ld, expected 0x%02x, observed 0x%02x", call, i, expected[i] & 255, received[i] & 255);
}
