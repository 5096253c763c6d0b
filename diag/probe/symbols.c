#include "diag/probe/symbols.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stddef.h>

typedef struct {
    int wanted, seen;
    const char *name;
} Nth;

static int find_nth(struct dl_phdr_info *library, size_t, void *data) {
    Nth *nth = data;
    nth->name = library->dlpi_name;
    return nth->seen++ == nth->wanted;
}

/* A library that came in through a plug-in is not in the loader's common search order. dlopen must not be
 * called from within dl_iterate_phdr, so each is looked up by its number. */
static void *find_in_plugins(const char *name) {
    static const char here;
    Dl_info self = {}, found;
    dladdr(&here, &self);
    for (Nth nth = {1}; dl_iterate_phdr(find_nth, &nth); nth = (Nth){nth.wanted + 1}) {
        void *library = dlopen(nth.name, RTLD_LAZY | RTLD_NOLOAD),
             *address = library ? dlsym(library, name) : nullptr;
        if (library)
            dlclose(library);
        if (address && dladdr(address, &found) && found.dli_fbase != self.dli_fbase)
            return address;
    }
    return nullptr;
}

static void *find_from(void *scope, const char *name) {
    const int saved_errno = errno;
    void *address = dlsym(scope, name);
    if (!address) {
        address = find_in_plugins(name);
        dlerror(); /* the program must not take our failed look-ups for its own */
    }
    errno = saved_errno;
    return address;
}

void *symbol_next(const char *name) {
    return find_from(RTLD_NEXT, name);
}

void *symbol_find(const char *name) {
    return find_from(RTLD_DEFAULT, name);
}
