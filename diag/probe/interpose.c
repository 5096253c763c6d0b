#include "diag/probe/interpose.h"

#include "diag/base/streq.h"
#include "diag/calls/table/seen.h"
#include "diag/probe/account.h"
#include "diag/probe/call_log.h"
#include "diag/probe/describe.h"
#include "diag/probe/handles.h"
#include "diag/probe/probe.h"
#include "diag/probe/ticks.h"

#include <sched.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

enum { CALLS_APART = 32 };

FAST_THREAD_LOCAL Symbol *called_symbol;

static FAST_THREAD_LOCAL struct {
    bool in_mpi, in_library, in_hook;
    bool owner;              /* the thread that started the probe */
    const Function *fortran; /* whose Fortran binding is open, and has not reached the C function */
    bool in_fortran;
} thread;

static bool counting;
static ListLevel list_level;
static CallHooks call_hooks;

/* Most programs call from one thread, which then need not pay for a lock. A second thread says that it has
 * come, and waits until the first must have seen that. */
static struct {
    _Atomic bool shared, settled, owner_busy;
    bool locked;
} turn;

static void take_shared_turn(void) {
    if (!turn.settled && !thread.owner) {
        turn.shared = true;
        do
            usleep(1000);
        while (turn.owner_busy);
        turn.settled = true;
    }
    while (__atomic_test_and_set(&turn.locked, __ATOMIC_ACQUIRE))
        sched_yield();
}

/* Returns whether the lock was taken. */
static inline bool take_turn(void) {
    if (thread.owner) {
        atomic_store_explicit(&turn.owner_busy, true, memory_order_relaxed);
        atomic_signal_fence(memory_order_seq_cst);
        if (!atomic_load_explicit(&turn.shared, memory_order_relaxed))
            return false;
        atomic_store_explicit(&turn.owner_busy, false, memory_order_release);
    }
    take_shared_turn();
    return true;
}

static inline void end_turn(bool locked) {
    if (locked)
        __atomic_clear(&turn.locked, __ATOMIC_RELEASE);
    else
        atomic_store_explicit(&turn.owner_busy, false, memory_order_release);
}

typedef union {
    intptr_t whole;
    double real;
} Returned;

typedef intptr_t Narrow(NARROW_PARAMETERS);
typedef intptr_t Wide(WIDE_PARAMETERS, double real);
typedef double WideReal(WIDE_PARAMETERS, double real);

static inline Returned forward(const Symbol *symbol, const Word *w, double real) {
    if (symbol->shape == SHAPE_NARROW)
        return (Returned){((Narrow *)symbol->target)(NARROW_ITEMS)};
    // NOLINTBEGIN(clang-analyzer-core.CallAndMessage): a wide symbol comes with as many words
    if (symbol->shape == SHAPE_WIDE)
        return (Returned){((Wide *)symbol->target)(WIDE_ITEMS, real)};
    return (Returned){.real = ((WideReal *)symbol->target)(WIDE_ITEMS, real)};
    // NOLINTEND(clang-analyzer-core.CallAndMessage)
}

static bool is_hooked(const Signature *signature) {
    return signature->is_mpi ? signature->role == ROLE_INIT || signature->role == ROLE_FINALIZE ||
                                   signature->role == ROLE_ERROR_HANDLER
                             : signature->role != ROLE_LOCAL;
}

static void run_hook(void (*hook)(Frame *), Frame *frame) {
    const bool nested = thread.in_hook;
    thread.in_hook = true;
    if (hook)
        hook(frame);
    thread.in_hook = nested;
}

/* A call is known before it starts, so a crash or hang leaves it with its arguments. */
static void keep_open(const Frame *frame, int kind) {
    enum { USUAL = 32 };
    const size_t length = (size_t)(frame->end - frame->bytes),
                 kept = length < LOG_OPEN_BYTES ? length : LOG_OPEN_BYTES;
    if (kept <= USUAL)
        memcpy(probe.log->open[kind], frame->bytes, USUAL);
    else
        memcpy(probe.log->open[kind], frame->bytes, kept);
    probe.log->head.open_bytes[kind] = (int64_t)kept;
}

static void list_call(Frame *frame, int kind) {
    const Role role = frame->tracked->signature.role;
    probe.log->head.open_bytes[kind] = 0;
    probe.log->head.unreadable_calls += frame->symbol->convention == UNREADABLE;
    if (!describe_after(frame) || (kind == OPEN_ROUTINE && list_level == LIST_MPI))
        return;
    call_log_add(frame->bytes, (size_t)(frame->end - frame->bytes));
    if (role == ROLE_CHOLESKY || role == ROLE_LINEAR_SOLVE || role == ROLE_EIGENSOLVE)
        call_log_time(frame->seconds);
}

/* The probe's own questions to MPI are no calls of the program's, so in_mpi is set around them. */
static Returned measure(const Symbol *symbol, Tracked *tracked, Word *words, double real) {
    const Signature *signature = &tracked->signature;
    const int kind = signature->is_mpi ? OPEN_MPI_CALL : OPEN_ROUTINE;
    Frame frame; /* too large to clear */
    frame.symbol = symbol;
    frame.tracked = tracked;
    frame.words = words;
    frame.inner = thread.in_library;
    frame.hooked = false;
    const bool described = list_level != LIST_NOTHING && signature->role != ROLE_LOCAL && !thread.in_hook &&
                           !probe.unlisted && (!frame.inner || list_level == LIST_MPI);
    const bool hooked = is_hooked(signature);
    thread.in_mpi = signature->is_mpi;
    thread.in_library |= !signature->is_mpi;
    if (hooked)
        run_hook(call_hooks.before, &frame);

    thread.in_mpi = true;
    bool locked = take_turn();
    account_begin(&frame);
    if (described) {
        describe_before(&frame);
        keep_open(&frame, kind);
    }
    end_turn(locked);
    thread.in_mpi = signature->is_mpi;

    const uint64_t began = frame.weight > 0 ? ticks_now() : 0;
    const Returned returned = forward(symbol, words, real);
    frame.seconds = frame.weight > 0 ? ticks_since(began) : 0;
    frame.result = returned.whole;

    thread.in_mpi = true;
    locked = take_turn();
    account_end(&frame);
    if (frame.inner && (int)frame.result == MPI_SUCCESS)
        describe_inner(&frame);
    if (described)
        list_call(&frame, kind);
    end_turn(locked);

    thread.in_mpi = signature->is_mpi;
    if (hooked)
        run_hook(call_hooks.after, &frame);
    if (call_hooks.now_and_then && signature->is_mpi && probe.completed_calls % CALLS_APART == 0)
        call_hooks.now_and_then();
    thread.in_mpi = false;
    thread.in_library = frame.inner;
    return returned;
}

static Tracked *tracked_of(Function *function) {
    Tracked *tracked = __atomic_load_n(&function->tracked, __ATOMIC_ACQUIRE);
    if (tracked)
        return tracked;
    const bool locked = take_turn();
    tracked = account_track(function);
    __atomic_store_n(&function->tracked, tracked, __ATOMIC_RELEASE);
    end_turn(locked);
    return tracked;
}

/* A binding asks MPI for sizes and converts handles, which the program did not ask for. One that never reaches
 * a C function, as for an attribute, is counted here. */
static Returned through_fortran(const Symbol *symbol, const Word *words, double real) {
    if (thread.in_fortran)
        return forward(symbol, words, real);
    thread.in_fortran = true;
    thread.fortran = symbol->function;
    const Returned returned = forward(symbol, words, real);
    if (thread.fortran) {
        RoutineEntry *const routines = probe.log->routines;
        __atomic_fetch_add(&routines[tracked_of(symbol->function)->routine].calls, 1, __ATOMIC_RELAXED);
    }
    thread.fortran = nullptr;
    thread.in_fortran = false;
    return returned;
}

static bool comes_from_binding(const Symbol *symbol) {
    if (symbol->function == thread.fortran)
        return false;
    const Tracked *tracked = symbol->function->tracked;
    if (tracked)
        return tracked->signature.role == ROLE_LOCAL;
    return seen_matches(local_routines, symbol->function->name);
}

static void find_target(Symbol *symbol) {
    symbol->aborts = streq(symbol->function->name, "MPI_Abort") && symbol->convention == BY_VALUE;
    symbol->target = symbol_next(symbol->name);
    if (!symbol->target)
        phase_fatal("library-error", "%s was called, and no loaded library provides it", symbol->name);
}

static bool is_mpi(const Symbol *symbol) {
    return symbol->function->name[0] == 'M';
}

__attribute__((noinline)) static Returned interpose(Symbol *symbol, Word *words, double real) {
    if (!symbol->target)
        find_target(symbol);
    if (symbol->aborts && call_hooks.abort)
        call_hooks.abort((int)(intptr_t)words[1]);
    if (!counting || thread.in_mpi || (thread.in_library && !is_mpi(symbol)))
        return forward(symbol, words, real);
    if (symbol->convention == FORTRAN_MPI)
        return through_fortran(symbol, words, real);
    if (thread.in_fortran && comes_from_binding(symbol))
        return forward(symbol, words, real);
    thread.fortran = nullptr;
    return measure(symbol, tracked_of(symbol->function), words, real);
}

intptr_t interpose_narrow(NARROW_PARAMETERS) {
    return interpose(called_symbol, (Word[]){NARROW_ARGUMENTS}, 0).whole;
}

/* ScaLAPACK calls its own public routines all the time, so those calls take the shortest way. */
intptr_t interpose_wide(WIDE_PARAMETERS, double real) {
    Wide *const target = (Wide *)called_symbol->target;
    if (thread.in_library && target)
        return target(WIDE_ARGUMENTS, real);
    return interpose(called_symbol, (Word[]){WIDE_ARGUMENTS}, real).whole;
}

double interpose_real(WIDE_PARAMETERS, double real) {
    return interpose(called_symbol, (Word[]){WIDE_ARGUMENTS}, real).real;
}

void interpose_start(CallHooks hooks) {
    static bool has_owner;
    call_hooks = hooks;
    thread.owner |= !has_owner;
    has_owner = counting = true;
}

void interpose_stop(void) {
    counting = false;
}

void interpose_list(ListLevel level) {
    const bool hidden = interpose_hide_mpi(true);
    if (!null_handles[HANDLE_COMM]) {
        handles_start();
        pthread_atfork(nullptr, nullptr,
                       interpose_stop); /* a child shares the journal, and must leave it alone */
    }
    list_level = level == LIST_NOTHING || call_log_start() ? level : LIST_NOTHING;
    probe.log->head.lists_all_mpi |= level == LIST_MPI;
    interpose_hide_mpi(hidden);
}

bool interpose_in_library(void) {
    return thread.in_library;
}

bool interpose_hide_mpi(bool hidden) {
    const bool before = thread.in_mpi;
    thread.in_mpi = hidden;
    return before;
}
