/* Our arithmetic must not trip the program's floating-point traps or raise its flags, which Fortran's STOP
 * prints, and our files must not take its decimal comma. */
#ifndef MINISCF_HOST_STATE_H
#define MINISCF_HOST_STATE_H

#include <fenv.h>
#include <locale.h>

typedef struct {
    fenv_t numbers;
    locale_t locale, plain;
} HostState;

static inline void host_state_save(HostState *host_state) {
    feholdexcept(&host_state->numbers);
    host_state->plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    host_state->locale = uselocale(host_state->plain);
}

static inline void host_state_restore(const HostState *host_state) {
    uselocale(host_state->locale);
    if (host_state->plain)
        freelocale(host_state->plain);
    fesetenv(&host_state->numbers);
}

#endif
