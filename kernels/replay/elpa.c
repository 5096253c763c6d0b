/* Makes the calls of ELPA, through its C interface. */
#include "diag/probe/phase.h"
#include "kernels/failure.h"
#include "kernels/grid.h"
#include "kernels/replay/player.h"
#include "kernels/scalapack.h"

#ifdef MINISCF_ELPA
#include "kernels/solvers/elpa_interface.h"

static void judge(const Player *player, const char *routine, int error) {
    if (error != ELPA_OK)
        phase_fatal(LIBRARY_ERROR, "%s returned info = %d on line %lld of %s: %s", routine, error,
                    (long long)player->line, basename(player->list->path), elpa_strerr(error));
}

static void set(const Player *player, elpa_t object, const char *name, int64_t value) {
    int error;
    elpa_set_integer(object, name, (int)value, &error);
    judge(player, "elpa_set", error);
}

void *elpa_play_setup(const Player *player, const Call *call, int context) {
    const int n = (int)call_integer(call, "na", 0), block = (int)call_integer(call, "nblk", 0);
    int rows, cols, row, col, error = elpa_init(ELPA_INTERFACE);
    Cblacs_gridinfo(context, &rows, &cols, &row, &col);
    elpa_t object = error == ELPA_OK ? elpa_allocate(&error) : nullptr;
    judge(player, "elpa_allocate", error);
    set(player, object, "na", n);
    set(player, object, "nev", call_integer(call, "nev", 0));
    set(player, object, "nblk", block);
    set(player, object, "local_nrows", grid_share(n, block, row, rows));
    set(player, object, "local_ncols", grid_share(n, block, col, cols));
    set(player, object, "mpi_comm_parent",
        MPI_Comm_c2f(player_slot(player, HANDLE_COMM, call_grid_parent(call))->handle));
    set(player, object, "process_row", row);
    set(player, object, "process_col", col);
    set(player, object, "blacs_context", context);
    phase_list_calls(true);
    error = elpa_setup(object);
    phase_list_calls(false);
    judge(player, call->name, error);
    return object;
}

/* Only the number of stages may change once an object is set up. */
static void apply_settings(const Player *player, const Call *call, elpa_t object) {
    static const char *const names[] = {"na", "nblk", "nev", "solver"};
    for (size_t i = 0; i < sizeof names / sizeof names[0]; i++) {
        int held, error;
        elpa_get_integer(object, names[i], &held, &error);
        judge(player, "elpa_get", error);
        if (held == call_integer(call, names[i], 0))
            continue;
        if (!streq(names[i], "solver"))
            phase_fatal(BAD_INPUT, "%s on line %lld of %s is not that of its elpa_setup", names[i],
                        (long long)player->line, basename(player->list->path));
        set(player, object, names[i], call_integer(call, names[i], 0));
    }
}

/* ELPA's header chooses each function by the type of its arrays. */
#define CALL_WITH(Number)                                                                                      \
    if (streq(call->name, "elpa_eigenvectors"))                                                                \
        elpa_eigenvectors(object, (Number *)arrays.a, arrays.w, arrays.z, &error);                             \
    else if (streq(call->name, "elpa_eigenvalues"))                                                            \
        elpa_eigenvalues(object, (Number *)arrays.a, arrays.w, &error);                                        \
    else if (streq(call->name, "elpa_generalized"))                                                            \
        elpa_generalized_eigenvectors(object, (Number *)arrays.a, arrays.b, arrays.w, arrays.z,                \
                                      (int)call_integer(call, "is_already_decomposed", 0), &error);            \
    else if (streq(call->name, "elpa_cholesky"))                                                               \
        elpa_cholesky(object, (Number *)arrays.a, &error);                                                     \
    else                                                                                                       \
        elpa_invert_triangular(object, (Number *)arrays.a, &error);

void elpa_play(const Player *player, const Call *call, ElpaArrays arrays) {
    elpa_t object = player_slot(player, HANDLE_GRID, call_integer(call, "handle", 0))->object;
    const int64_t precision = call_integer(call, "precision", 0);
    int error;
    if (!object)
        phase_fatal(BAD_INPUT, "the handle on line %lld of %s is not from elpa_setup", (long long)player->line,
                    basename(player->list->path));
    apply_settings(player, call, object);
    if (precision == 'D') {
        CALL_WITH(double)
    } else if (precision == 'Z') {
        CALL_WITH(double complex)
    } else if (precision == 'S') {
        CALL_WITH(float)
    } else {
        CALL_WITH(float complex)
    }
    judge(player, call->name, error);
}

void elpa_play_end(void *object) {
    int error;
    elpa_deallocate(object, &error);
    if (error != ELPA_OK)
        phase_fatal(LIBRARY_ERROR, "elpa_deallocate returned info = %d: %s", error, elpa_strerr(error));
}
#else
void *elpa_play_setup(const Player *, const Call *, int) {
    abort();
}

void elpa_play(const Player *, const Call *, ElpaArrays) {
    abort();
}

void elpa_play_end(void *) {
    abort();
}
#endif
