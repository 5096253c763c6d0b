/* A program for watch, with MPI and no ScaLAPACK. Its argument says how it behaves. */
#include <fenv.h>
#include <mpi.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *mode = "";
static int rank, ranks;
static void *volatile lost;
static volatile sig_atomic_t caught;

static int is(const char *name) {
    return strcmp(mode, name) == 0;
}

static void *touched(size_t bytes) {
    lost = malloc(bytes);
    if (!lost)
        abort();
    return memset(lost, 1, bytes);
}

/* A name that jansson has too. */
void json_string(void) {
    abort();
}

static void on_signal(int number) {
    caught = number;
}

/* All that watch could have changed. */
static void print_state(void) {
    struct rusage usage;
    sigset_t blocked;
    cpu_set_t cpus;
    if (getrusage(RUSAGE_SELF, &usage) || sigprocmask(SIG_BLOCK, nullptr, &blocked) ||
        sched_getaffinity(0, sizeof cpus, &cpus))
        abort();
    printf("peak of 150 MiB kept: %d\nCPUs: %d\nLD_PRELOAD: %s\n", usage.ru_maxrss > 150 * 1024,
           CPU_COUNT(&cpus), getenv("LD_PRELOAD") ? getenv("LD_PRELOAD") : "unset");
    printf("caught: %d\nfloating-point flags: %d\nsignals:", caught, fetestexcept(FE_INVALID | FE_DIVBYZERO));
    for (int number = 1; number <= SIGRTMAX; number++) {
        struct sigaction action = {.sa_handler = SIG_DFL};
        sigaction(number, nullptr, &action);
        printf(" %c%d",
               action.sa_handler == SIG_DFL   ? 'd'
               : action.sa_handler == SIG_IGN ? 'i'
                                              : 'h',
               sigismember(&blocked, number));
    }
    for (char **entry = environ; *entry; entry++)
        if (strncmp(*entry, "MINISCF_WATCH", strlen("MINISCF_WATCH")) == 0)
            printf("\n%s", *entry);
    putchar('\n');
}

static void *chatter(void *tag) {
    for (int i = 0; i < 2000; i++) {
        int got;
        MPI_Sendrecv(&i, 1, MPI_INT, rank, *(int *)tag, &got, 1, MPI_INT, rank, *(int *)tag, MPI_COMM_WORLD,
                     MPI_STATUS_IGNORE);
    }
    return nullptr;
}

/* Calls that miniscf's own workloads never make: from threads, after a fork, and with arguments that are
 * ignored. */
static void behave_oddly(int level) {
    int tags[] = {1, 2}, value = 0, values[64];
    pthread_t thread;
    const int threaded = level == MPI_THREAD_MULTIPLE && pthread_create(&thread, nullptr, chatter, tags) == 0;
    chatter(tags + 1);
    if (threaded)
        pthread_join(thread, nullptr);
    MPI_Comm half, bridge;
    MPI_Comm_split(MPI_COMM_WORLD, rank == 0, rank, &half);
    MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, rank == 0, 5, &bridge);
    MPI_Gather(&value, 1, rank ? MPI_INT : MPI_DATATYPE_NULL, values, 1, MPI_INT, rank ? 0 : MPI_ROOT, bridge);
    fflush(stdout);
    const pid_t child = fork();
    if (child == 0)
        exit(9);
    waitpid(child, nullptr, 0);
    signal(SIGUSR2, on_signal);
    raise(SIGUSR2);
    free(touched((size_t)160 << 20));
}

static void end_badly(void) {
    if (is("abort"))
        MPI_Abort(MPI_COMM_WORLD, 5);
    if (is("exit"))
        exit(6);
    if (is("crash"))
        raise(SIGSEGV);
    while (is("hang"))
        pause();
}

int main(int argc, char **argv) {
    int level;
    mode = argc > 1 ? argv[1] : "";
    MPI_Init_thread(&argc, &argv, is("state") ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (chdir("/") != 0)
        abort();
    if (is("state"))
        behave_oddly(level);
    void *hoard[100] = {nullptr};
    char *reserve = lost = malloc(100 << 16);
    for (int round = 0; round < (is("leak") || is("fill") || is("hoard") || is("churn") ? 100 : 10); round++) {
        MPI_Request requests[2];
        int got, which;
        MPI_Irecv(&got, 1, MPI_INT, (rank + ranks - 1) % ranks, 0, MPI_COMM_WORLD, requests);
        MPI_Isend(&round, 1, MPI_INT, (rank + 1) % ranks, 0, MPI_COMM_WORLD, requests + 1);
        for (int i = 0; i < 2; i++)
            MPI_Waitany(2, requests, &which, MPI_STATUS_IGNORE);
        void *buffer = touched(65536);
        if (!is("leak") || rank != 1)
            free(buffer);
        if (is("churn"))
            free(touched(1 << 20));
        if (is("hoard"))
            hoard[round] = touched(1 << 20);
        if (is("fill") && reserve)
            memset(reserve + (round << 16), 1, 1 << 16);
        usleep(15000);
        if (round == 8 && rank == 1)
            end_badly();
        MPI_Barrier(MPI_COMM_WORLD);
    }
    for (int round = 0; round < 100; round++)
        free(hoard[round]);
    if (is("hoard"))
        usleep(150000);
    if (is("state") && rank == 0)
        print_state();
    fflush(stdout);
    MPI_Finalize();
    if (is("late-signal"))
        raise(SIGKILL);
    return is("state") && rank == 0 ? 7 : 0;
}
