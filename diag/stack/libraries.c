/* The libraries that the loader really chose, which need not be those of the link line. */
#include "diag/stack/stack.h"

#include "diag/probe/symbols.h"

#include <ctype.h>
#include <dlfcn.h>
#include <link.h>
#include <mpi.h>

/* ISO C has no cast from dlsym's result to a function pointer. */
#define LOOK_UP(pointer, name) (*(void **)&(pointer) = symbol_find(name))

static char *real_path(const char *path) {
    char *real = realpath(path, nullptr);
    return real ? real : text_format("%s", path);
}

static int add_library(struct dl_phdr_info *library, size_t, void *stack) {
    if (!strchr(library->dlpi_name, '/'))
        return 0;
    char *path = real_path(library->dlpi_name);
    pairs_set(stack, "libraries/", path, "%s", "");
    free(path);
    return 0;
}

static char *file_of(const char *symbol) {
    Dl_info info;
    const void *address = symbol_next(symbol);
    return address && dladdr(address, &info) ? real_path(info.dli_fname) : text_format("%s", "");
}

/* Neither this symbol nor ScaLAPACK's below has a wrapper, which might be all that is found. */
char *stack_mpi_file(void) {
    return file_of("PMPI_T_cvar_get_num");
}

/* "Open MPI 4.1.4" or "MPICH 4.0.2", from the first line of the library's long answer. */
void stack_describe_mpi(Pairs *stack) {
    static char
        version[8192 + MPI_MAX_LIBRARY_VERSION_STRING]; /* MPICH's limit, should it be a program's MPI */
    int length, (*library_version)(char *, int *);
    *(void **)&library_version = symbol_next("PMPI_Get_library_version");
    if (!library_version || library_version(version, &length) != MPI_SUCCESS)
        version[0] = '\0';
    Text name = {};
    char *line = text_format("%.*s", (int)strcspn(version, ",\n"), version), *rest = line,
         *file = stack_mpi_file();
    for (const char *word; (word = strsep(&rest, " \t")) && !streq(word, "for");)
        if (isalnum((unsigned char)word[0]) && !starts_with(word, "Version") && !streq(word, "Library"))
            text_add(&name, "%s%s", name.length ? " " : "",
                     word + (word[0] == 'v' && isdigit((unsigned char)word[1])));
    pairs_set(stack, "mpi/", "name", "%s", name.data ? name.data : "unknown MPI");
    pairs_set(stack, "mpi/", "version", "%s", version);
    pairs_set(stack, "mpi/", "file", "%s", file);
    free(file);
    free(line);
    text_free(&name);
}

/* pilaver says 2.0.2 in much later releases, so the file's name is the better witness. */
static void describe_by_file(Pairs *stack, const char *prefix, const char *title, const char *symbol) {
    char *path = file_of(symbol);
    const char *slash = strrchr(path, '/'), *suffix = strstr(path, ".so.");
    if (!slash)
        pairs_set(stack, prefix, "name", "no shared %s", title);
    else if (suffix && !strstr(slash, "mkl"))
        pairs_set(stack, prefix, "name", "%s %s", title, suffix + strlen(".so."));
    else
        pairs_set(stack, prefix, "name", "%s from %s", title, slash + 1);
    pairs_set(stack, prefix, "file", "%s", path);
    free(path);
}

static void describe_blas(Pairs *stack) {
    const char *(*openblas_config)(void);
    void (*mkl_version)(char *, int);
    char version[256] = "";
    describe_by_file(stack, "blas/", "BLAS", "dgemm_");
    if (LOOK_UP(openblas_config, "openblas_get_config")) {
        snprintf(version, sizeof version, "%s", openblas_config());
        const size_t first = strcspn(version, " ") + 1;
        pairs_set(stack, "blas/", "name", "%.*s", (int)(first + strcspn(version + first, " ")), version);
    } else if (LOOK_UP(mkl_version, "MKL_Get_Version_String")) {
        mkl_version(version, sizeof version - 1);
        const char *number = version + strcspn(version, "0123456789");
        pairs_set(stack, "blas/", "name", "MKL %.*s", (int)strcspn(number, " -"), number);
    }
    pairs_set(stack, "blas/", "version", "%s", version);
}

void stack_describe(Pairs *stack) {
    stack_describe_mpi(stack);
    describe_by_file(stack, "scalapack/", "ScaLAPACK", "pdlase2_");
    describe_blas(stack);
    dl_iterate_phdr(add_library, stack);
    stack_environment(stack);
    stack_limits(stack);
}

typedef struct {
    const char *mpi[2]; /* the first two MPI libraries */
    const char *blacs;  /* MKL's, which links no MPI, but is built for one */
} LoadedMpi;

static int note_mpi(struct dl_phdr_info *library, size_t, void *data) {
    static const char *const mpi_names[] = {"libmpi.so", "libmpich.so", "libmpi_cray.so", nullptr};
    LoadedMpi *loaded = data;
    const char *name = basename(library->dlpi_name);
    if (starts_with(name, "libmkl_blacs_"))
        loaded->blacs = library->dlpi_name;
    else if (stack_starts_with_any(name, mpi_names) && !loaded->mpi[1])
        loaded->mpi[loaded->mpi[0] != nullptr] = library->dlpi_name;
    return 0;
}

/* MPICH's family shares the interface version 12. */
static const char *family_of(const char *path) {
    const char *name = basename(path);
    const bool open_mpi = starts_with(name, "libmpi.so.")
                              ? strtol(name + strlen("libmpi.so."), nullptr, 10) > 12
                              : strstr(name, "openmpi") != nullptr;
    return open_mpi ? "Open MPI" : "MPICH's family";
}

bool stack_mixes_mpi(Text *which) {
    LoadedMpi loaded = {.blacs = nullptr};
    dl_iterate_phdr(note_mpi, &loaded);
    const char *first = loaded.mpi[0], *other = loaded.mpi[1];
    if (first && !other && loaded.blacs && !streq(family_of(first), family_of(loaded.blacs)))
        other = loaded.blacs;
    if (first && other)
        text_add(which, "%s, of %s, and %s, of %s", first, family_of(first), other, family_of(other));
    return other != nullptr;
}

void stack_read_blas(NodeInfo *node) {
    const char *(*kernel)(void);
    int (*threads)(void);
    if (LOOK_UP(kernel, "openblas_get_corename"))
        snprintf(node->blas_kernel, sizeof node->blas_kernel, "%s", kernel());
    node->blas_threads =
        LOOK_UP(threads, "openblas_get_num_threads") || LOOK_UP(threads, "MKL_Get_Max_Threads") ? threads() : 1;
}

void stack_default_to_one_thread(void) {
    static const char *const variables[] = {"OPENBLAS_NUM_THREADS", "GOTO_NUM_THREADS", "MKL_NUM_THREADS"};
    static const char *const setters[] = {"omp_set_num_threads", "openblas_set_num_threads",
                                          "MKL_Set_Num_Threads"};
    long threads = 0;
    for (size_t i = 0; threads < 1 && i < sizeof variables / sizeof variables[0]; i++) {
        const char *value = getenv(variables[i]);
        threads = value ? strtol(value, nullptr, 10) : 0;
    }
    /* An OpenBLAS built on OpenMP pays no heed to its own variables, and would take every CPU. */
    if (getenv("OMP_NUM_THREADS") || (threads >= 1 && !dlsym(RTLD_DEFAULT, setters[0])))
        return;
    for (size_t i = 0; i < sizeof setters / sizeof setters[0]; i++) {
        void (*set)(int);
        *(void **)&set = dlsym(RTLD_DEFAULT, setters[i]);
        if (set)
            set(threads < 1 || threads > INT16_MAX ? 1 : (int)threads);
    }
}
