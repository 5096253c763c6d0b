/* Who answers for growth. The file that allocated is evidence; so is a handle that its maker never freed. */
#include "diag/findings/growth.h"

/* The outermost function of the owner's own frames, if it is named as Fortran's are: dgemm, say. */
static Phrase entry_routine(const OwnerEntry *owner) {
    Phrase routine = {""};
    char *mark = text_format("(%s)\n", owner->library);
    for (const char *line = owner->backtrace, *end; (end = strchr(line, '\n')); line = end + 1) {
        const size_t length = strcspn(line, "+");
        if (!memmem(line, (size_t)(end + 1 - line), mark, strlen(mark)))
            break;
        if (length > 1 && strcspn(line, "_") == length - 1)
            snprintf(routine.s, sizeof routine.s, "%.*s", (int)length - 1, line);
    }
    free(mark);
    return routine;
}

static const char *mpi_call_of(const Rise *rise) {
    return rise->owner->call == LOG_NONE ? "" : rise->rank->calls[rise->owner->call].name;
}

static const char *routine_of(const Rise *rise) {
    return rise->owner->routine == LOG_NONE ? "" : rise->rank->routines[rise->owner->routine].name;
}

static double calls_of(const Rank *rank, const char *name) {
    for (const RoutineEntry *entry = rank->routines; entry < rank->routines + rank->head->routine_count;
         entry++)
        if (streq(entry->name, name))
            return (double)entry->calls + (double)entry->inner_calls;
    return 0;
}

/* Objects that the log does not number. */
static bool lacks_frees(const Rise *rise, Phrase *sentence) {
    static const char *const pairs[][2] = {{"MPI_Alloc_mem", "MPI_Free_mem"},
                                           {"MPI_Info_create MPI_Info_dup", "MPI_Info_free"},
                                           {"MPI_File_open", "MPI_File_close"},
                                           {"MPI_Comm_create_errhandler", "MPI_Errhandler_free"},
                                           {"MPI_Comm_create_keyval", "MPI_Comm_free_keyval"}};
    const char *call = mpi_call_of(rise);
    for (size_t i = 0; i < sizeof pairs / sizeof pairs[0] && call[0]; i++) {
        const double made = calls_of(rise->rank, call), freed = calls_of(rise->rank, pairs[i][1]);
        if (in_word_list(pairs[i][0], call) && made >= freed + GROWTH_LEAST_SAMPLES) {
            snprintf(sentence->s, sizeof sentence->s, "%.39s was called %.0f times, and %.24s %.0f times.",
                     call, made, pairs[i][1], freed);
            return true;
        }
    }
    return false;
}

/* Handles explain memory only under a call that makes or uses their kind. A communicator holds memory that any
 * call on it may have allocated. */
static bool handles_rise(const Rise *rise, Phrase *sentence) {
    static const char *const names[HANDLE_KINDS] = {
        [HANDLE_COMM] = "communicators", [HANDLE_GROUP] = "groups", [HANDLE_TYPE] = "datatypes",
        [HANDLE_REQUEST] = "requests",   [HANDLE_OP] = "operators", [HANDLE_WINDOW] = "windows",
        [HANDLE_MESSAGE] = "messages"};
    Signature signature;
    signature_of(mpi_call_of(rise), &signature);
    for (int kind = 0; kind < HANDLE_GRID; kind++) {
        const int64_t before = rise->first->handles[kind], after = rise->last->handles[kind];
        bool involved = !mpi_call_of(rise)[0];
        for (int i = 0; i < signature.count; i++) {
            const Argument *argument = &signature.arguments[i];
            involved |= argument->detail == kind &&
                        (argument->kind == ARG_NEW_HANDLE || argument->kind == ARG_POINTED_HANDLE ||
                         (argument->kind == ARG_HANDLE && kind == HANDLE_COMM));
        }
        if (involved && after - before >= GROWTH_LEAST_SAMPLES / 2 && 3 * after >= 4 * before) {
            snprintf(sentence->s, sizeof sentence->s, "Live %s rose from %lld to %lld.", names[kind],
                     (long long)before, (long long)after);
            return true;
        }
    }
    return false;
}

/* A grid that is never released is its maker's, though BLACS made its communicators. */
static const char *handle_holder(const Rise *rise) {
    Signature signature;
    signature_of(routine_of(rise), &signature);
    return rise->owner->routine == LOG_NONE || signature.role == ROLE_GRID ? WATCH_APPLICATION : "library";
}

Blame growth_blame(const Rise *rise) {
    const OwnerEntry *owner = rise->owner;
    Blame blame = {"unknown"};
    if (!owner)
        return blame;
    /* What is open on the main thread says nothing of another, unless that is MPI's own. */
    const bool in_calls = !owner->other_thread || owner->party == PARTY_MPI;
    const bool in_mpi = in_calls && owner->call != LOG_NONE;
    if (owner->party == PARTY_PROGRAM)
        return (Blame){WATCH_APPLICATION};
    blame.call = entry_routine(owner);
    if (in_mpi || (in_calls && !blame.call.s[0]))
        snprintf(blame.call.s, sizeof blame.call.s, "%s", in_mpi ? mpi_call_of(rise) : routine_of(rise));
    if (owner->party == PARTY_PRELOAD)
        blame.source = "preload";
    else if (owner->party == PARTY_MPI || in_mpi)
        blame.source = handles_rise(rise, &blame.unreleased) || lacks_frees(rise, &blame.unreleased)
                           ? handle_holder(rise)
                           : "mpi";
    else if (owner->party == PARTY_LIBRARY)
        blame.source = "library";
    return blame;
}
