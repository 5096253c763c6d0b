#include "diag/probe/holdings.h"

#include "diag/base/text.h"
#include "diag/probe/heap.h"
#include "diag/probe/mappings.h"
#include "diag/probe/memory.h"
#include "diag/probe/probe.h"

#include <limits.h>
#include <link.h>
#include <malloc.h>
#include <unistd.h>

enum { MOST_HOLDINGS = 512 };

static Holding holdings[MOST_HOLDINGS];
static size_t count;

void holdings_begin(void) {
    count = 0;
}

static void add(int kind, const char *library, const char *segment, int64_t bytes) {
    Holding fresh = {.kind = kind};
    if (bytes <= 0)
        return;
    snprintf(fresh.library, sizeof fresh.library, "%s", library);
    /* The rest of a segment's name is a host, a job or random letters. */
    snprintf(fresh.segment, sizeof fresh.segment, "%.*s", (int)strspn(segment, "abcdefghijklmnopqrstuvwxyz_:"),
             segment);
    char *end = strstr(fresh.segment, "_tmp") ? strstr(fresh.segment, "_tmp") : strchr(fresh.segment, '\0');
    while (end > fresh.segment && end[-1] == '_')
        end--;
    memset(end, 0, strlen(end));
    size_t at = count;
    while (at > 0 && memcmp(&holdings[at - 1], &fresh, offsetof(Holding, bytes)) != 0)
        at--;
    if (at == 0 && count < MOST_HOLDINGS) {
        holdings[count] = fresh;
        at = ++count;
    }
    if (at > 0)
        holdings[at - 1].bytes += bytes;
}

void holdings_add_mapping(uintptr_t start, const char *path, bool shared, int64_t bytes) {
    if (!shared)
        return add(HOLDING_FILE, basename(path), "", bytes);
    if (!sites_lock())
        return;
    add(HOLDING_SHARED, sites.owners[mappings_owner(start)].name, basename(path), bytes);
    sites_unlock();
}

/* A file's zeroed data is mapped anonymously, behind its last page. The kernel knows the file by its real name.
 */
static int add_static_data(struct dl_phdr_info *file, size_t, void *) {
    const uintptr_t page = (uintptr_t)getpagesize();
    for (const ElfW(Phdr) *part = file->dlpi_phdr; part < file->dlpi_phdr + file->dlpi_phnum; part++) {
        const uintptr_t base = file->dlpi_addr + part->p_vaddr,
                        start = (base + part->p_filesz + page - 1) / page * page;
        const void *data = (const void *)start; // NOLINT(performance-no-int-to-ptr)
        char path[PATH_MAX];
        if (part->p_type == PT_LOAD && base + part->p_memsz > start + 4 * page &&
            realpath(file->dlpi_name[0] ? file->dlpi_name : "/proc/self/exe", path))
            add(HOLDING_FILE, basename(path), "",
                memory_resident_part(data, (int64_t)(base + part->p_memsz - start)));
    }
    return 0;
}

static void add_heap(void) {
    int64_t bytes[MOST_OWNERS] = {};
    if (!sites_lock())
        return;
    heap_count_resident(bytes);
    mappings_count_resident(MAPPING_PRIVATE, bytes);
    for (int i = 1; i < sites.owner_count; i++)
        add(HOLDING_HEAP, sites.owners[i].name, "", bytes[i]);
    sites_unlock();
}

/* glibc keeps freed blocks, and they stay resident. The end of its heap may never have been touched. */
static void add_freed(int64_t total) {
#if __GLIBC_PREREQ(2, 33)
    const struct mallinfo2 heap = mallinfo2();
#else
    const struct mallinfo heap = mallinfo();
#endif
    const int64_t freed = (int64_t)heap.fordblks - (int64_t)heap.keepcost;
    for (size_t i = 0; i < count; i++)
        total -= holdings[i].bytes;
    add(HOLDING_FREED, "", "", freed < total ? freed : total);
}

static int largest_first(const void *left, const void *right) {
    const int64_t a = ((const Holding *)left)->bytes, b = ((const Holding *)right)->bytes;
    return (a < b) - (a > b);
}

/* The many small files are kept as one, with no name. */
void holdings_end(int64_t total) {
    RankLog *log = probe.log;
    dl_iterate_phdr(add_static_data, nullptr);
    add_heap();
    add_freed(total);
    qsort(holdings, count, sizeof *holdings, largest_first);
    const size_t kept = count < LOG_HOLDINGS - 1 ? count : LOG_HOLDINGS - 1;
    memcpy(log->holdings, holdings, kept * sizeof *holdings);
    log->holdings[kept] = (Holding){.kind = HOLDING_FILE};
    for (size_t i = kept; i < count; i++)
        log->holdings[kept].bytes += holdings[i].kind == HOLDING_FILE ? holdings[i].bytes : 0;
    log->head.holding_count = (int64_t)kept + (log->holdings[kept].bytes > 0);
}
