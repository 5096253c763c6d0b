#include "diag/probe/sites.h"

#include "diag/base/text.h"
#include "diag/probe/probe.h"

#include <errno.h>
#include <execinfo.h>
#include <link.h>
#include <sched.h>

enum { SLOT_BITS = 15, FIRST_TRACE_BYTES = 4096, LARGE_BLOCK = 1 << 20 };

/* A backtrace costs by its frames, and a few mostly reach past a run-time library. */
enum { SHALLOW = 6, DEEP = 2 * SITE_FRAMES };

Sites sites;
bool sites_on;
FAST_THREAD_LOCAL int sites_busy;

static uint16_t slots[1 << SLOT_BITS];
static bool locked;
static char preloads[4096];

void sites_start(void) {
    void *frame;
    backtrace(&frame, 1); /* which loads the unwinder */
    snprintf(preloads, sizeof preloads, "%s", getenv("LD_PRELOAD") ? getenv("LD_PRELOAD") : "");
    sites.sites[0].key = (SiteKey){nullptr, LOG_NONE, LOG_NONE, LOG_NONE};
    sites.owner_count = sites.site_count = 1;
    pthread_atfork(nullptr, nullptr, sites_stop); /* the thread that holds the lock may not be in the child */
    sites_on = true;
}

void sites_stop(void) {
    __atomic_store_n(&sites_on, false, __ATOMIC_RELAXED);
}

bool sites_lock(void) {
    sites_busy++;
    while (__atomic_load_n(&sites_on, __ATOMIC_RELAXED)) {
        if (!__atomic_test_and_set(&locked, __ATOMIC_ACQUIRE))
            return true;
        sched_yield();
    }
    sites_busy--;
    return false;
}

void sites_unlock(void) {
    __atomic_clear(&locked, __ATOMIC_RELEASE);
    sites_busy--;
}

static bool has_prefix(const char *name, const char *const *prefixes) {
    while (*prefixes && !starts_with(name, *prefixes))
        prefixes++;
    return *prefixes != nullptr;
}

static bool is_preloaded(const char *name) {
    for (const char *at = preloads; (at = strstr(at, name)); at++)
        if ((at == preloads || strchr("/: ", at[-1])) && strchr(": ", at[strlen(name)]))
            return true;
    return false;
}

/* The loader gives the program itself no path. */
static Owner owner_at(const char *path) {
    static const char *const mpi[] = {"libmpi",    "libopen-",  "libpmi",     "mca_",      "libmca_",
                                      "libucp.",   "libucs.",   "libuct",     "libucm.",   "libucc",
                                      "libpsm",    "libfabric", "libibverbs", "librdmacm", "libhcoll.",
                                      "libxpmem.", nullptr};
    static const char *const runtimes[] = {"libc.so",     "libc-2",    "libpthread", "libstdc++", "libc++",
                                           "libgfortran", "libifcore", "libflang",   nullptr};
    static const char *const unwinders[] = {"libgcc_s", "libunwind", "ld-", "ld64", nullptr};
    const char *name = path[0] ? basename(path) : program_invocation_short_name;
    Owner owner = {.party = PARTY_PROGRAM};
    snprintf(owner.name, sizeof owner.name, "%s", name);
    if (!path[0])
        return owner;
    owner.passes_on = has_prefix(name, runtimes);
    owner.unwinds = has_prefix(name, unwinders);
    if (owner.passes_on || owner.unwinds)
        owner.party = PARTY_UNKNOWN;
    else if (is_preloaded(name))
        owner.party = PARTY_PRELOAD;
    else
        owner.party = has_prefix(name, mpi) ? PARTY_MPI : PARTY_LIBRARY;
    return owner;
}

typedef struct {
    uintptr_t address;
    Owner owner;
} Search;

static int search_file(struct dl_phdr_info *file, size_t, void *data) {
    Search *search = data;
    for (const ElfW(Phdr) *part = file->dlpi_phdr; part < file->dlpi_phdr + file->dlpi_phnum; part++)
        if (part->p_type == PT_LOAD && search->address - file->dlpi_addr - part->p_vaddr < part->p_memsz) {
            search->owner = owner_at(file->dlpi_name);
            return 1;
        }
    return 0;
}

static int owner_number(const Owner *owner) {
    for (int i = 0; i < sites.owner_count; i++)
        if (streq(sites.owners[i].name, owner->name))
            return i;
    if (sites.owner_count == MOST_OWNERS)
        return 0;
    sites.owners[sites.owner_count] = *owner;
    return sites.owner_count++;
}

/* A slot is set once, after its site, so the search needs no lock. */
static uint16_t *slot_of(const SiteKey *key) {
    uint64_t words[2];
    memcpy(words, key, sizeof words);
    size_t at = (words[0] + words[1] * 0xff51afd7ed558ccdU) * 0x9e3779b97f4a7c15U >> (64 - SLOT_BITS);
    for (uint16_t number; (number = __atomic_load_n(&slots[at], __ATOMIC_ACQUIRE)) &&
                          memcmp(&sites.sites[number].key, key, sizeof *key) != 0;)
        at = (at + 1) % (1 << SLOT_BITS);
    return &slots[at];
}

/* The loader is asked without the lock, since a thread may allocate while it holds the loader's. */
static int add_site(const SiteKey *key) {
    Search search = {(uintptr_t)key->address};
    dl_iterate_phdr(search_file, &search);
    if (!sites_lock())
        return 0;
    uint16_t *slot = slot_of(key);
    if (!*slot && sites.site_count < MOST_SITES) {
        sites.sites[sites.site_count] = (Site){*key, owner_number(&search.owner)};
        __atomic_store_n(slot, (uint16_t)sites.site_count++, __ATOMIC_RELEASE);
    }
    const int number = *slot;
    sites_unlock();
    return number;
}

/* When the table is nearly full, new places are no longer told apart by what was open. */
static int find_site(void *address) {
    const RankHead *head = &probe.log->head;
    SiteKey key = {address, (int16_t)head->phase, (int16_t)head->call, (int16_t)head->routine,
                   (int16_t)!pthread_equal(pthread_self(), probe.thread)};
    int number = *slot_of(&key);
    if (!number && sites.site_count > MOST_SITES / 4 * 3) {
        key.phase = key.call = key.routine = LOG_NONE;
        number = *slot_of(&key);
    }
    return number || sites.site_count == MOST_SITES ? number : add_site(&key);
}

/* The frames from `caller` outwards. `depth` counts the probe's own too. */
static int frames_from(void *caller, void *frames[DEEP], int depth) {
    const int count = backtrace(frames, depth);
    int first = 0;
    while (first < count && frames[first] != caller)
        first++;
    memmove(frames, frames + first, (size_t)(count - first) * sizeof *frames);
    return count - first;
}

static const Owner *owner_of(int site) {
    return &sites.owners[sites.sites[site].owner];
}

/* A site's frames are taken anew each time it has grown by half, so they are those of its growth. One that
 * holds a single block at a time needs none, unless realloc has made that large. */
static int site_of(void *caller, int64_t bytes, bool *unwound) {
    void *frames[DEEP];
    int number = find_site(caller), first = 0;
    *unwound = owner_of(number)->passes_on;
    for (int depth = SHALLOW; depth <= DEEP && owner_of(number)->passes_on; depth += DEEP - SHALLOW) {
        const int count = frames_from(caller, frames, depth);
        while (owner_of(number)->passes_on && first + 1 < count)
            number = find_site(frames[++first]);
    }
    Site *site = &sites.sites[number];
    const int64_t live = site->live + bytes;
    if (number == 0 || (site->live < FIRST_TRACE_BYTES && live < LARGE_BLOCK) ||
        2 * live < 3 * site->traced_at || owner_of(number)->unwinds)
        return number;
    const int count = frames_from(caller, frames, DEEP);
    if (count >= first && sites_lock()) {
        site->traced_at = live;
        site->frame_count = count - first < SITE_FRAMES ? count - first : SITE_FRAMES;
        memcpy(site->frames, frames + first, (size_t)site->frame_count * sizeof *frames);
        sites_unlock();
    }
    return number;
}

bool sites_begin_allocation(void *caller, int64_t block_bytes, int64_t weight, Allocation *allocation) {
    const int saved_errno = errno;
    sites_busy++;
    allocation->site = site_of(caller, weight, &allocation->unwound);
    sites_busy--;
    const bool locked = sites_lock();
    if (locked)
        sites.sites[allocation->site].block_bytes = block_bytes;
    errno = saved_errno;
    return locked;
}
