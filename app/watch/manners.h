/* Our arithmetic must not trip the program's floating-point traps or raise its flags, which Fortran's STOP
 * prints, and our files must not take its decimal comma. */
#ifndef MINISCF_MANNERS_H
#define MINISCF_MANNERS_H

#include <fenv.h>
#include <locale.h>

typedef struct {
    fenv_t numbers;
    locale_t locale, plain;
} Manners;

static inline void step_in(Manners *manners) {
    feholdexcept(&manners->numbers);
    manners->plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    manners->locale = uselocale(manners->plain);
}

static inline void step_out(const Manners *manners) {
    uselocale(manners->locale);
    if (manners->plain)
        freelocale(manners->plain);
    fesetenv(&manners->numbers);
}

#endif
