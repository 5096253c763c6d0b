/* Makes a call of BLACS, PBLAS or ScaLAPACK from its row of the table. */
#include "diag/probe/phase.h"
#include "diag/probe/wrapper.h"
#include "kernels/checks/rounding.h"
#include "kernels/failure.h"
#include "kernels/random.h"
#include "kernels/replay/player.h"
#include "kernels/replay/proof.h"
#include "kernels/replay/saved.h"
#include "kernels/scalapack.h"
#include "kernels/solvers/solver.h"

#include <limits.h>

int Csys2blacs_handle(MPI_Comm comm);
void Cfree_blacs_system_handle(int handle);
void Cblacs_gridmap(int *context, int *map, int stride, int rows, int cols);

/* Some routines write more than the first entry during a query. */
enum { QUERY_ENTRIES = 64 };

typedef struct {
    Player *player;
    const Call *listed, *call; /* the same, unless the second is the twin of a call of ELPA's */
    char precision;
    Operand operands[MOST_ARGUMENTS + 1];
    void *words[MOST_ARGUMENTS + 1];
    void *arrays[MOST_ARGUMENTS + 1];
    union {
        int integer;
        char letter;
        double complex number;
    } values[MOST_ARGUMENTS + 1];
    int64_t order, block, rows, cols; /* the largest of any matrix; the last two on this rank */
    int context;
} Invocation;

static int context_of(const Player *player, int64_t grid) {
    return player_slot(player, HANDLE_GRID, grid)->context;
}

static GridPlace place_in(const Player *player, int64_t grid) {
    GridPlace place = {context_of(player, grid), .row = -1};
    if (place.context >= 0)
        Cblacs_gridinfo(place.context, &place.rows, &place.cols, &place.row, &place.col);
    return place;
}

static char real_precision(char precision) {
    return precision == 'c' || precision == 's' ? 's' : 'd';
}

static int64_t larger(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static void make_grid(Player *player, const Call *call) {
    const int handle = Csys2blacs_handle(player_slot(player, HANDLE_COMM, call_grid_parent(call))->handle);
    const int rows = (int)call_integer(call, "nprow", 1), cols = (int)call_integer(call, "npcol", 1);
    const Value members = call_value(call, "usermap");
    const int64_t stride = larger(call_integer(call, "ldumap", 1), rows);
    int context = handle, *map = own_array(members.count ? stride * cols : 0, sizeof *map);
    for (int64_t i = 0; i < members.count; i++)
        map[i / rows * stride + i % rows] = (int)members.items[i];
    phase_begin("grid");
    phase_list_calls(!call->signature->is_elpa);
    if (members.count)
        Cblacs_gridmap(&context, map, (int)stride, rows, cols);
    else
        Cblacs_gridinit(&context, (char[]){(char)call_integer(call, "order", 'R'), 0}, rows, cols);
    phase_list_calls(false);
    phase_end();
    own_free(map);
    Cfree_blacs_system_handle(handle);
    void *object = call->signature->is_elpa ? elpa_play_setup(player, call, context) : nullptr;
    if (call->values[0].items[0] > 0)
        *player_slot(player, HANDLE_GRID, call->values[0].items[0]) =
            (Slot){true, .context = context, .object = object};
}

static void end_grid(Player *player, const Call *call) {
    Slot *slot = player_slot(player, HANDLE_GRID, call->values[0].items[0]);
    phase_list_calls(true);
    if (slot->object)
        elpa_play_end(slot->object);
    phase_list_calls(!slot->object);
    if (slot->context >= 0)
        Cblacs_gridexit(slot->context);
    phase_list_calls(false);
    if (call->values[0].items[0] > 0)
        *slot = (Slot){false};
}

/* A matrix that the call does not read is given the first one's descriptor. */
static void make_operands(Invocation *v) {
    const Signature *signature = v->call->signature;
    v->context = -1;
    for (int i = 0; i < signature->count; i++) {
        const int64_t *matrix = v->call->values[i].items;
        if (signature->arguments[i].kind == ARG_HANDLE)
            v->context = context_of(v->player, matrix[0]);
        if (signature->arguments[i].kind != ARG_MATRIX || !matrix)
            continue;
        const Operand *operand = &v->operands[i];
        v->operands[i] = operand_create(matrix, place_in(v->player, matrix[MATRIX_GRID]), v->precision,
                                        recipe_need(v->call, signature->arguments[i].name));
        v->context = v->context < 0 ? operand->desc[1] : v->context;
        v->order = larger(v->order, larger(matrix[MATRIX_M], matrix[MATRIX_N]));
        v->block = larger(v->block, larger(matrix[MATRIX_MB], matrix[MATRIX_NB]));
        v->rows = larger(v->rows, operand->rows.stored);
        v->cols = larger(v->cols, operand->cols.stored);
    }
}

/* Each factor tau makes the reflector of its column unitary. */
static void fill_factors(const Invocation *v, const Operand *a, void *tau) {
    const bool of_tridiagonal = in_word_list("ormtr unmtr", recipe_stem(v->call));
    const bool upwards = of_tridiagonal && call_integer(v->call, "uplo", 'L') == 'U';
    for (int64_t col = 0; col < a->cols.count; col++) {
        const int64_t j = a->cols.global[col], stored = upwards ? j - 1 : a->need.rows - j - 1 - of_tridiagonal;
        number_set(v->precision, tau, a->cols.local[col],
                   2 / (1 + operand_reflector_square(a) * (double)larger(stored, 0)));
    }
}

/* Pivots, factors, eigenvalues, the buffer of a BLACS message and the like, with room for any of them. */
static void *make_array(const Invocation *v, const char *name) {
    const Call *call = v->call;
    const int first = signature_find_kind(call->signature, ARG_MATRIX);
    if (first < 0)
        return own_array(
            larger(call_integer(call, "lda", 1), call_integer(call, "m", 1)) * call_integer(call, "n", 1) + 1,
            precision_bytes(v->precision));
    const Operand *a = &v->operands[first];
    void *array = own_array(4 * (v->order + v->block) + 2 * v->player->list->ranks + QUERY_ENTRIES,
                            sizeof(double complex));
    if (streq(name, "equed"))
        *(char *)array = 'N';
    if (streq(name, "tau"))
        fill_factors(v, a, array);
    for (int64_t row = 0; streq(name, "ipiv") && row < a->rows.count; row++)
        ((int *)array)[a->rows.local[row]] = (int)a->rows.global[row] + a->first[0];
    for (int64_t i = 0; in_word_list("d e", name) && i < v->order; i++)
        number_set(real_precision(v->precision), array, i, random_at(name[0], i));
    return array;
}

static void set_argument(Invocation *v, int at) {
    const Argument *argument = &v->call->signature->arguments[at];
    const Value value = v->call->values[at];
    v->words[at] = &v->values[at];
    if (argument->kind == ARG_LETTER)
        v->values[at].letter = (char)value.items[0];
    else if (argument->kind == ARG_INTEGER || argument->kind == ARG_WORKSPACE_SIZE)
        v->values[at].integer = (int)value.items[0];
    else if (argument->kind == ARG_HANDLE)
        v->values[at].integer = context_of(v->player, value.items[0]);
    else if (argument->kind == ARG_REAL)
        number_set(real_precision(v->precision), v->words[at], 0, logged_real(value.items[0]));
    else if (argument->kind == ARG_SCALAR)
        number_set(v->precision, v->words[at], 0,
                   complex_of(logged_real(value.items[0]), logged_real(value.items[1])));
    else if (argument->kind == ARG_UNLOGGED)
        v->words[at] = v->arrays[at] = make_array(v, argument->name);
    else if (argument->kind == ARG_WORKSPACE)
        v->words[at] = v->arrays[at] = own_array(QUERY_ENTRIES, sizeof(double complex));
}

/* Each letter has a hidden length after the last argument. */
static void invoke(Invocation *v) {
    const Signature *signature = v->call->signature;
    Word w[WIDE_WORDS];
    void (*function)(WIDE_PARAMETERS);
    for (int i = 0; i < WIDE_WORDS; i++)
        w[i] = (Word)1; // NOLINT(performance-no-int-to-ptr)
    for (int i = 0; i < signature->count; i++) {
        Word *word = &w[signature->words[i]];
        Operand *operand =
            &v->operands[v->operands[i].data ? i : larger(signature_find_kind(signature, ARG_MATRIX), 0)];
        if (signature->arguments[i].kind == ARG_MATRIX)
            memcpy(word, (Word[]){operand->data, &operand->first[0], &operand->first[1], operand->desc},
                   4 * sizeof *word);
        else
            *word = v->words[i];
    }
    *(void **)&function = player_function(v->player, v->call);
    function(WIDE_ITEMS);
}

/* ELPA spoils B, so the proof gets it anew. */
static void invoke_elpa(Invocation *v, Prover *prover) {
    const int b = signature_find(v->call->signature, "b"), z = signature_find(v->call->signature, "z");
    int *found = prover_word(prover, "m");
    elpa_play(v->player, v->listed,
              (ElpaArrays){prover_operand(prover, "a")->data, b < 0 ? nullptr : v->operands[b].data,
                           prover_word(prover, "w"), z < 0 ? nullptr : v->operands[z].data});
    if (found)
        *found = (int)call_integer(v->listed, prover_letter(prover, "range", 'A') == 'I' ? "nev" : "na", 0);
    if (b >= 0)
        operand_fill(&v->operands[b], operand_seed(b));
    prover->whole_b = true;
    prover->unproved |= call_integer(v->listed, "is_already_decomposed", 0) != 0;
}

static char workspace_precision(const Invocation *v, const char *name) {
    return (char)(name[0] == 'i' ? 'i' : name[0] == 'r' ? real_precision(v->precision) : v->precision);
}

static Query *last_query(const Invocation *v) {
    Player *player = v->player;
    for (Query *query = player->queries; query < player->queries + player->query_count; query++)
        if (streq(query->call->name, v->call->name))
            return query;
    return nullptr;
}

/* As a program would, it takes the answer as it is, though single precision may have rounded it down. */
static void keep_answers(const Invocation *v) {
    const Signature *signature = v->call->signature;
    Player *player = v->player;
    Query *query = last_query(v);
    if (!query) {
        RESERVE(player->queries, player->query_room, player->query_count + 1);
        query = &player->queries[player->query_count++];
    }
    query->call = v->call;
    for (int i = 1; i < signature->count; i++)
        if (signature->arguments[i].kind == ARG_WORKSPACE_SIZE)
            query->asked[i] = creal(
                number_get(workspace_precision(v, signature->arguments[i - 1].name), v->arrays[i - 1], 0));
}

/* A query is collective, and one rank's line may state a size that another's does not. */
static bool needs_query(const Invocation *v) {
    double votes = v->player->safe_workspace;
    for (int i = 0; i < v->call->signature->count; i++) {
        const int64_t size =
            v->call->signature->arguments[i].kind == ARG_WORKSPACE_SIZE ? v->call->values[i].items[0] : 0;
        votes += size == SIZE_UNSTATED || (size == SIZE_QUERIED && !last_query(v));
    }
    phase_begin("agree");
    if (v->context >= 0)
        Cdgsum2d(v->context, "All", " ", 1, 1, &votes, 1, -1, -1);
    phase_end();
    return votes > 0;
}

static void make_workspaces(Invocation *v) {
    const Signature *signature = v->call->signature;
    for (int i = 0; i < signature->count; i++)
        if (signature->arguments[i].kind == ARG_WORKSPACE_SIZE)
            v->values[i].integer = -1;
    if (needs_query(v)) {
        phase_list_calls(!v->player->safe_workspace);
        invoke(v);
        phase_list_calls(false);
        keep_answers(v);
    }
    const Query *query = last_query(v);
    for (int i = 1; i < signature->count; i++) {
        if (signature->arguments[i].kind != ARG_WORKSPACE_SIZE)
            continue;
        const double asked = query ? query->asked[i] : 0, given = (double)v->call->values[i].items[0];
        double size = given == SIZE_QUERIED || given == SIZE_UNSTATED ? asked : given;
        if (v->player->safe_workspace)
            size = fmax(size, asked * (1 + FLT_EPSILON)) +
                   solver_margin((double)v->order, (double)v->block, (double)v->rows, (double)v->cols);
        v->values[i].integer = (int)fmin(fmax(size, 0), INT_MAX);
        own_free(v->arrays[i - 1]);
        v->words[i - 1] = v->arrays[i - 1] =
            own_workspace(larger(v->values[i].integer, QUERY_ENTRIES),
                          precision_bytes(workspace_precision(v, signature->arguments[i - 1].name)));
    }
}

/* Whether the routine asked for no more than this size, in a query with the same arguments. */
static bool was_asked_for(const Invocation *v, int at) {
    const Query *query = last_query(v);
    bool same = query && v->values[at].integer >= query->asked[at];
    for (int i = 0; same && i < v->call->signature->count; i++) {
        const ArgumentKind kind = v->call->signature->arguments[i].kind;
        const Value now = v->call->values[i], then = query->call->values[i];
        same = kind == ARG_WORKSPACE_SIZE || kind == ARG_RESULT ||
               (now.count == then.count &&
                (!now.count || !memcmp(now.items, then.items, (size_t)now.count * sizeof *now.items)));
    }
    return same;
}

/* Returns whether there is an answer to check. An argument that is refused is the list's fault, unless it is a
 * workspace of the size that the library asked for. */
static bool judge_info(const Invocation *v) {
    const Call *call = v->call;
    const Signature *signature = call->signature;
    const int at = signature_find(signature, "info"), info = at < 0 ? 0 : v->values[at].integer;
    const int refused = (int)larger(signature_numbered(signature, -info), 0);
    const char *path = basename(v->player->list->path), *name = signature->arguments[refused].name;
    if (info == 0 || (info == 2 && signature_find(signature, "orfac") >= 0))
        return true;
    if (info > 0 && call->files)
        return false;
    if (info > 0)
        phase_fatal(LIBRARY_ERROR, "%s returned info = %d on line %lld of %s, for a well-conditioned matrix",
                    call->name, info, (long long)v->player->line, path);
    if (signature->arguments[refused].kind == ARG_WORKSPACE_SIZE && was_asked_for(v, refused))
        phase_fatal(LIBRARY_ERROR,
                    "%s returned info = %d on line %lld of %s: it refused %s = %d, though its own query had "
                    "asked for no more",
                    call->name, info, (long long)v->player->line, path, name, v->values[refused].integer);
    if (call_integer(call, "info", 0) >= 0)
        lines_fail(&(Lines){.path = v->player->list->path, .number = v->player->line},
                   "%s refuses this value of %s (info = %d)", call->name, name, info);
    return false;
}

static bool lacks_work(const Invocation *v) {
    bool lacks = call_is_query(v->call) || v->context < 0;
    for (int i = 0; i < v->call->signature->count; i++)
        lacks |= v->operands[i].data && v->operands[i].need.rows * v->operands[i].need.cols == 0;
    return lacks;
}

static Outcome call_and_prove(Invocation *v) {
    const Call *call = v->call;
    const bool idle = lacks_work(v);
    Prover prover = {
        call, v->operands, v->words, v->context, .foreign = call->files != nullptr, .unproved = idle};
    for (int i = 0; i < call->signature->count && !call_is_query(call); i++) {
        if (!call->files || !call->files[i])
            operand_fill(&v->operands[i], operand_seed(i));
        else if (saved_load(v->player->list, call->files[i], &v->operands[i]))
            phase_fatal(BAD_INPUT, "%s", failure.message);
        prover.unproved |= v->operands[i].is_replicated;
    }
    phase_begin("check");
    proof_before(&prover);
    phase_end();
    phase_list_calls(true);
    if (v->listed == call)
        invoke(v);
    else
        invoke_elpa(v, &prover);
    phase_list_calls(false);
    const bool answered = judge_info(v) && !prover.unproved;
    phase_begin("check");
    const double error = answered ? proof_after(&prover) : 0;
    if (!(error <= CHECK_LIMIT))
        phase_fatal(WRONG_RESULT,
                    "%s reported success on line %lld of %s, but its answer is wrong: scaled error %.3g (a "
                    "right answer stays under %g)",
                    v->listed->name, (long long)v->player->line, basename(v->player->list->path), error,
                    CHECK_LIMIT);
    phase_end();
    proof_free(&prover);
    return (answered && !prover.unproved) || idle || starts_with(call->name, "blacs_") ? CALL_CHECKED
                                                                                       : CALL_MADE;
}

Outcome library_play(Player *player, const ListCall *listed) {
    const Call *call = listed->twin ? &listed->twin->call : &listed->call;
    if (call->signature->role == ROLE_GRID) {
        make_grid(player, call);
        return CALL_CHECKED;
    }
    if (call->signature->arguments[0].kind == ARG_FREED_HANDLE) {
        end_grid(player, call);
        return CALL_CHECKED;
    }
    Invocation *v = own_array(1, sizeof *v);
    *v = (Invocation){player, &listed->call, call, call->signature->precision};
    make_operands(v);
    for (int i = 0; i < call->signature->count; i++)
        set_argument(v, i);
    if (!call_is_query(call) && signature_find_kind(listed->call.signature, ARG_WORKSPACE) >= 0)
        make_workspaces(v);
    const Outcome outcome = call_and_prove(v);
    if (call_is_query(call))
        keep_answers(v);
    for (int i = 0; i < call->signature->count; i++) {
        operand_free(&v->operands[i]);
        own_free(v->arrays[i]);
    }
    own_free(v);
    return outcome;
}
