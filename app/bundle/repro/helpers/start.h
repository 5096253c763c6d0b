static int rank;
#define FAULT(...) (printf("FAULT on rank %d: ", rank), printf(__VA_ARGS__), puts(""), MPI_Abort(MPI_COMM_WORLD, 1))

/* Starts MPI, and prints the libraries that were loaded. */
void start(int ranks_needed) {
    int ranks;
    char line[1024];
    setvbuf(stdout, NULL, _IOLBF, 0);
    MPI_Init(NULL, NULL), MPI_Comm_rank(MPI_COMM_WORLD, &rank), MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (ranks != ranks_needed) printf("This needs %d ranks.\n", ranks_needed), MPI_Abort(MPI_COMM_WORLD, 2);
    FILE *maps = rank == 0 ? fopen("/proc/self/maps", "r") : NULL;
    while (maps && fgets(line, sizeof line, maps))
        if (strstr(line, "r-xp") && (strstr(line, "/libmpi") || strstr(line, "lapack") || strstr(line, "blas")))
            printf("loaded %s", strchr(line, '/'));
    if (maps) fclose(maps);
}
