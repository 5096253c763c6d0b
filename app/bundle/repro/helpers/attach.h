void attach(int bytes) {
    static void *attached;
    if (attached) MPI_Buffer_detach(&attached, &(int){0}), free(attached);
    MPI_Buffer_attach(attached = malloc((size_t)bytes + 1), bytes);
}
