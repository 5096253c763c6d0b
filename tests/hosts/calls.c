/* A program for watch whose MPI calls are known. Its arguments say which it makes, and how many rounds. */
#include <dlfcn.h>
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static int rank, ranks, numbers[4096];
static long rounds;

static void nested(void) {
    MPI_Comm copy;
    for (long round = 0; round < rounds; round++) {
        MPI_Comm_dup(MPI_COMM_WORLD, &copy);
        for (int i = 0; i < 4; i++)
            MPI_Bcast(numbers, 7, MPI_INT, 1, copy);
        MPI_Comm_free(&copy);
    }
}

static void unfreed(void) {
    MPI_Comm copy;
    for (long round = 0; round < rounds; round++)
        MPI_Comm_dup(MPI_COMM_WORLD, &copy);
}

/* Prints a digest of the distances between blocks, which a new thread takes from a fresh arena. */
static void *allocate_in_turns(void *unused) {
    enum { KEPT = 64 };
    char *first = malloc(1), *blocks[KEPT] = {nullptr};
    unsigned long digest = 0;
    for (long round = 0; round < rounds; round++) {
        free(blocks[round * 7 % KEPT]);
        blocks[round * 7 % KEPT] = malloc((size_t)(round * round % 9001) + 1);
        digest = 31 * digest + (unsigned long)(blocks[round * 7 % KEPT] - first);
    }
    printf("%lu\n", digest);
    for (int i = 0; i < KEPT; i++)
        free(blocks[i]);
    free(first);
    return unused;
}

static void layout(void) {
    pthread_t thread;
    if (pthread_create(&thread, nullptr, allocate_in_turns, nullptr) || pthread_join(thread, nullptr))
        abort();
}

/* Prints the file of the munmap that Open MPI and UCX would overwrite. */
static void hooks(void) {
    Dl_info place;
    if (dladdr(dlsym(RTLD_DEFAULT, "munmap"), &place))
        puts(basename(place.dli_fname));
}

static void wildcard(void) {
    MPI_Request request;
    if (rank == 1) {
        usleep(20000);
        MPI_Send(numbers, 3, MPI_INT, 0, 42, MPI_COMM_WORLD);
        return;
    }
    MPI_Irecv(numbers, 3, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
    for (int done = 0; !done;)
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
}

/* Messages to no one cost the library next to nothing. Prints the nanoseconds a call, and the peak in KiB. */
static void send_to_no_one(unsigned variety) {
    struct rusage usage;
    unsigned state = 1;
    const double start = MPI_Wtime();
    for (long round = 0; round < rounds; round++) {
        state = state * 1103515245 + 12345;
        MPI_Send(numbers, (int)((state >> 8) % variety), MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
    }
    const double seconds = MPI_Wtime() - start;
    getrusage(RUSAGE_SELF, &usage);
    printf("%.1f %ld\n", 1e9 * seconds / (double)rounds, usage.ru_maxrss);
    MPI_Barrier(MPI_COMM_WORLD);
}

static void repeated(void) {
    send_to_no_one(1);
}

static void varied(void) {
    send_to_no_one(4096);
}

static void negative(void) {
    MPI_Bcast(numbers, rank == 1 ? -2000000000 : 1, MPI_INT, 0, MPI_COMM_WORLD);
}

static void returned(void) {
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    printf("refused: %d\n", MPI_Send(numbers, -1, MPI_INT, 0, 0, MPI_COMM_WORLD) != MPI_SUCCESS);
}

static void on_fault(int number) {
    _exit(number == SIGSEGV ? 77 : 1);
}

static void handled(void) {
    int *volatile nowhere = (int *)16;
    signal(SIGSEGV, on_fault);
    if (rank == 1)
        MPI_Allreduce(nowhere, numbers, 4, MPI_INT, MPI_SUM, MPI_COMM_SELF);
}

static void deadlock(void) {
    if (rank == 1)
        MPI_Recv(numbers, 5, MPI_INT, 0, 9, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    else
        MPI_Barrier(MPI_COMM_WORLD);
}

/* Rank 0 prints the number of each round, of about 10 ms. */
static void paced(void) {
    for (long round = 1; round <= rounds; round++) {
        usleep(10000);
        MPI_Barrier(MPI_COMM_WORLD);
        if (rank == 0 && (printf("%ld\n", round) < 0 || fflush(stdout) != 0))
            abort();
    }
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*make)(void);
    } modes[] = {{"nested", nested},     {"wildcard", wildcard}, {"repeated", repeated}, {"varied", varied},
                 {"negative", negative}, {"returned", returned}, {"handled", handled},   {"deadlock", deadlock},
                 {"paced", paced},       {"unfreed", unfreed},   {"layout", layout},     {"hooks", hooks}};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    rounds = argc > 2 ? strtol(argv[2], nullptr, 10) : 1;
    for (size_t i = 0; i < sizeof modes / sizeof modes[0]; i++)
        if (argc > 1 && strcmp(argv[1], modes[i].name) == 0)
            modes[i].make();
    return MPI_Finalize();
}
