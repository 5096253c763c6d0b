/* Time, calls, bytes and memory growth of each MPI function in each phase. */
#ifndef MINISCF_ACCOUNT_H
#define MINISCF_ACCOUNT_H

#include "diag/probe/probe.h"

/* One wrapped function; all but the name start as zero. */
typedef struct {
    const char *name;
    void *targets[2];
    bool never_waits;
    int16_t entries[LOG_PHASES + 1]; /* its place in the log for each phase, from 1 */
} MpiFunction;

/* What a call did to the live handles: `change` of them were made (or freed, if negative). `key` tells one
 * handle from another, and is 0 for requests. */
typedef struct {
    int kind;
    int64_t change;
    uintptr_t key;
} HandleUse;
#define NO_HANDLE ((HandleUse){LOG_NONE, 0, 0})

/* The function that the wrapper must call: the library's own or, for a call that came in by its MPI_ name, that
 * of a tool which is preloaded in front of it. */
void *account_target(MpiFunction *function, bool by_mpi_name);

/* False if the call is not to be measured: the probe is off, this is another thread, or a call within a call.
 */
bool account_begin(MpiFunction *function);
void account_end(int64_t bytes, HandleUse use);

#define INTERPOSER __attribute__((visibility("default")))

/* `first` is evaluated before the call, and `handles` may read its value as `before`. */
// NOLINTBEGIN(bugprone-macro-parentheses): parameter and argument lists cannot take more parentheses
#define WRAP_AS(symbol, name, by_mpi_name, parameters, arguments, first, bytes, handles)                       \
    INTERPOSER int symbol parameters {                                                                         \
        static MpiFunction function = {#name};                                                                 \
        int(*target) parameters;                                                                               \
        *(void **)&target = account_target(&function, by_mpi_name);                                            \
        if (!account_begin(&function))                                                                         \
            return target arguments;                                                                           \
        const uintptr_t before __attribute__((unused)) = first;                                                \
        const int code = target arguments;                                                                     \
        if (code != MPI_SUCCESS) {                                                                             \
            account_end(0, NO_HANDLE);                                                                         \
            return code;                                                                                       \
        }                                                                                                      \
        account_end(bytes, handles);                                                                           \
        return code;                                                                                           \
    }
#define WRAP(name, profiled, ...)                                                                              \
    WRAP_AS(name, name, true, __VA_ARGS__) WRAP_AS(profiled, name, false, __VA_ARGS__)
// NOLINTEND(bugprone-macro-parentheses)

#endif
