/* Leaks of any shape, in a call that real programs make often. These variables describe it:
 *   PLANT_CALL    the routine that leaks
 *   PLANT_SIZE    bytes a call
 *   PLANT_BY      malloc, mmap, mremap, shmat, strdup, pool (a shared segment that fills), descriptor or thread
 *   PLANT_FROM    the first call that leaks; PLANT_EVERY, how many calls lie between leaks
 *   PLANT_RANDOM  sizes from nothing to twice PLANT_SIZE
 *   PLANT_TALLY   a file that gets each rank's calls of the routine, and its bytes lost so far at the seconds
 * since MPI_Init, as JSON */
#include "tests/faults/plant.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/shm.h>

static void *volatile lost;
static double calls, bytes_lost, started;

enum { MOST_NOTES = 1 << 15 };
static double notes[MOST_NOTES][2];
static int note_count;

static const char *setting(const char *name, const char *usual) {
    const char *value = getenv(name);
    return value ? value : usual;
}

static void *sleep_for_ever(void *unused) {
    for (;;)
        pause();
    return unused;
}

static char *map(size_t bytes, int sharing) {
    return mmap(nullptr, bytes, PROT_READ | PROT_WRITE, sharing | MAP_ANONYMOUS, -1, 0);
}

static char *take(const char *means, size_t bytes) {
    static char *pool;
    const size_t used = (size_t)bytes_lost;
    pthread_t thread;
    if (strcmp(means, "mmap") == 0)
        return map(bytes, MAP_PRIVATE);
    if (strcmp(means, "mremap") == 0)
        return (pool = pool ? mremap(pool, used, used + bytes, MREMAP_MAYMOVE) : map(bytes, MAP_PRIVATE)) +
               used;
    if (strcmp(means, "pool") == 0)
        return (pool = pool ? pool : map((size_t)1 << 30, MAP_SHARED | MAP_NORESERVE)) + used;
    if (strcmp(means, "shmat") == 0) {
        const int segment = shmget(IPC_PRIVATE, bytes, 0600);
        char *start = shmat(segment, nullptr, 0);
        shmctl(segment, IPC_RMID, nullptr);
        return start;
    }
    if (strcmp(means, "strdup") == 0) {
        static char text[1 << 16];
        return strdup(memset(text, 'x', (bytes - 1) % sizeof text));
    }
    if (strcmp(means, "descriptor") == 0)
        return open("/dev/null", O_RDONLY | O_CLOEXEC) < 0 ? MAP_FAILED : nullptr;
    if (strcmp(means, "thread") == 0)
        return pthread_create(&thread, nullptr, sleep_for_ever, nullptr) ? MAP_FAILED : nullptr;
    return malloc(bytes);
}

static void leak_in(const char *routine) {
    static const char *wanted;
    static unsigned state = 1;
    if (strncmp(routine, "MPI_Init", strlen("MPI_Init")) == 0)
        started = plant_clock();
    if (!wanted)
        wanted = setting("PLANT_CALL", "");
    if (strcmp(routine, wanted) != 0)
        return;
    const long every = strtol(setting("PLANT_EVERY", "1"), nullptr, 10);
    calls++;
    if (calls < strtod(setting("PLANT_FROM", "1"), nullptr) || (every > 1 && (long)calls % every != 0))
        return;
    state = state * 1103515245 + 12345;
    const size_t bytes = (size_t)(plant_size(16384) * (getenv("PLANT_RANDOM") ? (state >> 16) / 32768.0 : 1));
    char *block = take(setting("PLANT_BY", "malloc"), bytes);
    if (block == MAP_FAILED)
        abort();
    lost = block ? memset(block, 1, bytes) : nullptr;
    bytes_lost += (double)bytes;
    note_count += note_count < MOST_NOTES;
    notes[note_count - 1][0] = plant_clock() - started;
    notes[note_count - 1][1] = bytes_lost;
}

__attribute__((destructor)) static void tally(void) {
    static char buffer[32 * MOST_NOTES]; /* so that a rank's line is one write */
    FILE *file = calls > 0 ? fopen(setting("PLANT_TALLY", "/dev/null"), "ae") : nullptr;
    if (!file)
        return;
    setvbuf(file, buffer, _IOFBF, sizeof buffer);
    fprintf(file, "{\"calls\": %.0f, \"lost\": [[0, 0]", calls);
    for (int i = 0; i < note_count; i++)
        fprintf(file, ",[%.4f,%.0f]", notes[i][0], notes[i][1]);
    fputs("]}\n", file);
    if (fclose(file) != 0)
        abort();
}

/* Every argument is a pointer or an integer, and a routine ignores the words beyond its own. */
#define WORDS                                                                                                  \
    void *a, void *b, void *c, void *d, void *e, void *f, void *g, void *h, void *i, void *j, void *k,         \
        void *l, void *m, void *n, void *o, void *p, void *q, void *r, void *s, void *t, void *u, void *v
#define LEAKY(wrapper, symbol, routine)                                                                        \
    long wrapper(WORDS) __asm__(symbol);                                                                       \
    long wrapper(WORDS) {                                                                                      \
        static long (*real)(WORDS);                                                                            \
        FIND_REAL(real, symbol);                                                                               \
        leak_in(routine);                                                                                      \
        const volatile long result = real(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v);   \
        return result;                                                                                         \
    }

/* C calls the first name of an MPI function, and Open MPI's Fortran bindings the second. */
#define LEAKY_MPI(first, second, routine) LEAKY(first, routine, routine) LEAKY(second, "P" routine, routine)

LEAKY_MPI(init, p_init, "MPI_Init")
LEAKY_MPI(init_thread, p_init_thread, "MPI_Init_thread")
LEAKY_MPI(allreduce, p_allreduce, "MPI_Allreduce")
LEAKY_MPI(alltoall, p_alltoall, "MPI_Alltoall")
LEAKY_MPI(alltoallv, p_alltoallv, "MPI_Alltoallv")
LEAKY_MPI(bcast, p_bcast, "MPI_Bcast")
LEAKY_MPI(barrier, p_barrier, "MPI_Barrier")
LEAKY_MPI(send_one, p_send, "MPI_Send")
LEAKY_MPI(isend, p_isend, "MPI_Isend")
LEAKY_MPI(irecv, p_irecv, "MPI_Irecv")
LEAKY_MPI(wait_one, p_wait, "MPI_Wait")
LEAKY_MPI(sendrecv, p_sendrecv, "MPI_Sendrecv")
LEAKY(dgemm, "dgemm_", "dgemm")
LEAKY(zgemm, "zgemm_", "zgemm")
LEAKY(pdgemm, "pdgemm_", "pdgemm")

/* A query for workspace is not counted, so that this one leaks once a step. */
void pdsyevd_(WORDS) {
    static void (*real)(WORDS);
    FIND_REAL(real, "pdsyevd_");
    if (*(const int *)n != -1)
        leak_in("pdsyevd");
    real(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v);
}
