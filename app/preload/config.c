#include "app/preload/config.h"

#include "diag/stack/stack.h"

#include <unistd.h>

#define NUMBERS "MINISCF_WATCH"
#define FOLDER "MINISCF_WATCH_FOLDER"
#define LIBRARY "MINISCF_WATCH_LIBRARY"
#define ROUTINE "MINISCF_WATCH_SAVE"
#define MPI_FILE "MINISCF_WATCH_MPI"

enum { NUMBER_COUNT = sizeof((WatchConfig *)nullptr)->numbers / sizeof(int64_t) };

bool config_export(const WatchConfig *config) {
    int64_t numbers[NUMBER_COUNT];
    Text text = {};
    memcpy(numbers, &config->numbers, sizeof numbers);
    for (int i = 0; i < NUMBER_COUNT; i++)
        text_add(&text, "%lld ", (long long)numbers[i]);
    const bool exported = setenv(NUMBERS, text.data, 1) == 0 && setenv(FOLDER, config->folder, 1) == 0 &&
                          setenv(LIBRARY, config->library, 1) == 0 && setenv(MPI_FILE, config->mpi, 1) == 0 &&
                          setenv(ROUTINE, config->saved_routine, 1) == 0;
    text_free(&text);
    return exported;
}

static const char *copy_of(const char *variable) {
    const char *value = getenv(variable);
    return text_format("%s", value ? value : "");
}

bool config_import(WatchConfig *config) {
    int64_t numbers[NUMBER_COUNT];
    char *next = getenv(NUMBERS);
    if (!next)
        return false;
    for (int i = 0; i < NUMBER_COUNT; i++)
        numbers[i] = strtoll(next, &next, 10);
    *config = (WatchConfig){copy_of(FOLDER), copy_of(LIBRARY), copy_of(MPI_FILE), copy_of(ROUTINE)};
    memcpy(&config->numbers, numbers, sizeof numbers);
    return true;
}

/* A script between watch and the program may have added preloads of its own. */
void config_withdraw(const WatchConfig *config) {
    static const char *const variables[] = {NUMBERS, FOLDER, LIBRARY, MPI_FILE, ROUTINE};
    const char *now = getenv("LD_PRELOAD"), *at = now ? strstr(now, config->library) : nullptr;
    if (at) {
        const char *rest = at + strlen(config->library);
        char *others = text_format("%.*s%s", (int)(at - now), now, rest + (*rest == ':'));
        if (others[0] || config->numbers.had_preload)
            setenv("LD_PRELOAD", others, 1);
        else
            unsetenv("LD_PRELOAD");
        free(others);
    }
    for (size_t i = 0; i < sizeof variables / sizeof variables[0]; i++)
        unsetenv(variables[i]);
}

[[noreturn]] void watch_refuse(const char *message) {
    if (stack_rank() != 0)
        sleep(3);
    dprintf(STDERR_FILENO, "miniscf: %s\n", message);
    _exit(2);
}
