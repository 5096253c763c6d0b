#include "app/preload/routine.h"

#include "app/preload/host_state.h"
#include "app/preload/save.h"
#include "app/preload/session.h"
#include "app/preload/solves.h"
#include "app/preload/steps.h"
#include "app/preload/verify.h"
#include "diag/probe/ledger.h"
#include "diag/probe/probe.h"

#include <dlfcn.h>
#include <link.h>

/* Phases that are kept back for MPI's start and end, the application, verify, save and "other". */
enum { SPARE_PHASES = 6 };

static int list_library(struct dl_phdr_info *library, size_t size, void *list) {
    (void)size;
    return json_array_append_new(list, json_string_nocheck(library->dlpi_name));
}

/* A library that came in through a plug-in is not in the loader's common search order. */
static void *find_target(const char *symbol) {
    void *target = dlsym(RTLD_NEXT, symbol);
    json_t *libraries = json_array(), *name;
    Dl_info self = {0}, found;
    if (!target && dladdr(&session, &self))
        dl_iterate_phdr(list_library, libraries);
    JSON_EACH (libraries, name) {
        void *library = target ? NULL : dlopen(json_string_value(name), RTLD_LAZY | RTLD_NOLOAD);
        void *address = library ? dlsym(library, symbol) : NULL;
        if (address && dladdr(address, &found) && found.dli_fbase != self.dli_fbase)
            target = address;
    }
    json_decref(libraries);
    if (!target)
        phase_fatal("miniscf", "the program called %s, which no loaded library provides", symbol);
    return target;
}

static intptr_t forward(const Routine *routine, void *const *w) {
    intptr_t (*target)(void *, ...);
    *(void **)&target = routine->target;
    return target(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11], w[12], w[13], w[14],
                  w[15], w[16], w[17], w[18], w[19], w[20], w[21], w[22], w[23], w[24], w[25], w[26], w[27],
                  w[28], w[29], w[30], w[31], w[32], w[33], w[34], w[35], w[36], w[37]);
}

static void name_routine(Routine *routine) {
    if (!routine->name[0])
        snprintf(routine->name, sizeof routine->name, "%.*s", (int)strlen(routine->symbol) - 1,
                 routine->symbol);
    if (!routine->precision)
        routine->precision = routine->symbol[1];
    routine->phase = probe.log->head.phase_count < LOG_PHASES - SPARE_PHASES ? routine->name : "other";
}

static intptr_t measure(Routine *routine, void *const *words) {
    HostState host_state;
    Call call = {routine, words};
    if (!routine->phase)
        name_routine(routine);
    if (call_is_query(&call)) {
        const intptr_t result = forward(routine, words);
        call_keep_answer(&call);
        return result;
    }
    const bool studied = routine->kind != ROUTINE_PLAIN;
    if (studied) {
        host_state_save(&host_state);
        call_read(&call);
        const Solve *solve = solves_before(&call);
        save_before(&call, solve);
        verify_before(&call);
        host_state_restore(&host_state);
    }
    steps_switch(routine->phase);
    const double began = phase_clock();
    const intptr_t result = forward(routine, words);
    const double seconds = phase_clock() - began;
    if (studied) {
        host_state_save(&host_state);
        verify_after(&call);
    }
    steps_switch(NULL);
    if (studied) {
        solves_after(&call, seconds);
        host_state_restore(&host_state);
    }
    if (routine->kind == ROUTINE_GRID && probe.log->head.ledger[LEDGER_FIRST_CONTACT].resident == 0)
        ledger_take(LEDGER_FIRST_CONTACT);
    return result;
}

/* One call is measured at a time, on whichever thread. BLACS is not thread-safe, so a second one is local work,
 * and can be passed over. But every rank must take part in the sums of --verify and --save. */
intptr_t routine_call(Routine *routine, void *const *words) {
    /* ScaLAPACK calls its own public routines. */
    static _Thread_local bool inside __attribute__((tls_model("initial-exec")));
    static pthread_mutex_t measuring = PTHREAD_MUTEX_INITIALIZER;
    if (!routine->target)
        routine->target = find_target(routine->symbol);
    if (inside || !probe.on)
        return forward(routine, words);
    const bool sums = routine->kind != ROUTINE_PLAIN && (session.verify || session.save);
    const bool measured = (sums ? pthread_mutex_lock(&measuring) : pthread_mutex_trylock(&measuring)) == 0;
    inside = true;
    const intptr_t result = measured ? measure(routine, words) : forward(routine, words);
    inside = false;
    if (measured)
        pthread_mutex_unlock(&measuring);
    return result;
}
