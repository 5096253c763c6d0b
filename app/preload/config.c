/* The library's side: it is loaded into every process that the command starts, scripts included, and sleeps
 * until one of them calls MPI_Init. */
#include "app/preload/config.h"

#include "diag/record/record.h"

#include <dlfcn.h>
#include <errno.h>

static json_t *order;
static bool taken;

static const json_t *read_order(void) {
    const char *text = order ? NULL : getenv(ORDER_VARIABLE);
    if (text)
        order = json_loads(text, 0, NULL);
    return order;
}

/* Ends the process if its MPI is not miniscf's. One that has none loaded may be a script, unless MPI is
 * `needed`. */
static void check_mpi(bool needed) {
    const bool loaded = dlsym(RTLD_NEXT, "PMPI_Initialized") != NULL;
    if (needed && !loaded)
        order_refuse(
            text_format("%s loads MPI only while it runs, as Python does, and watch needs a program that is "
                        "linked with it",
                        program_invocation_short_name));
    if (!loaded || !read_order())
        return;
    json_t *theirs = stack_mpi_file();
    if (!json_equal(theirs, json_object_get(order, "mpi")))
        order_refuse(
            text_format("%s uses %s from %s, and this miniscf another MPI library, %s. "
                        "Rebuild miniscf with the program's MPI and ScaLAPACK: "
                        "make BUILD=build-other CC=/path/to/its/mpicc (install.md in the manual has more)",
                        program_invocation_short_name, json_text_at(stack_describe_mpi(), "name"),
                        json_string_value(theirs), json_text_at(order, "mpi")));
    json_decref(theirs);
}

__attribute__((constructor)) static void before_main(void) {
    check_mpi(false);
}

/* A script may have left the work to a child, whose record is then there. */
__attribute__((destructor)) static void after_main(void) {
    if (!taken && stack_rank() == 0 && read_order() && json_number_at(order, "pid") == getpid() &&
        !folder_has(json_text_at(order, "folder"), RECORD_MANIFEST))
        dprintf(STDERR_FILENO,
                "miniscf: nothing was recorded, as %s never called MPI_Init of a shared MPI library\n",
                program_invocation_short_name);
}

/* A script between watch and the program may have added preloads of its own. */
static void restore_environment(void) {
    const char *now = getenv("LD_PRELOAD"), *ours = json_text_at(order, "library");
    const char *at = now ? strstr(now, ours) : NULL;
    if (at) {
        const char *rest = at + strlen(ours);
        char *others = text_format("%.*s%s", (int)(at - now), now, rest + (*rest == ':'));
        if (others[0] || json_is_true(json_object_get(order, "had_preload")))
            setenv("LD_PRELOAD", others, 1);
        else
            unsetenv("LD_PRELOAD");
        free(others);
    }
    unsetenv(ORDER_VARIABLE);
}

const json_t *order_take(void) {
    if (taken)
        return NULL;
    check_mpi(true);
    taken = true;
    if (read_order())
        restore_environment();
    return order;
}
