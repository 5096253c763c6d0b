#include "diag/probe/memory.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Kept open: opening a /proc file costs more than reading it. */
static int status_file = -1, statm_file = -1, reset_file = -1;

static void read_proc(int file, char *text, size_t size) {
    const ssize_t length = pread(file, text, size - 1, 0);
    text[length > 0 ? length : 0] = '\0';
}

/* The second number of statm. */
static int64_t read_resident(void) {
    char text[128];
    read_proc(statm_file, text, sizeof text);
    return strtoll(text + strcspn(text, " "), nullptr, 10) * getpagesize();
}

static bool reset_high_water(void) {
    return reset_file >= 0 && write(reset_file, "5", 1) == 1;
}

int64_t memory_field(const char *text, const char *name) {
    const char *line = strstr(text, name);
    return line ? strtoll(line + strlen(name), nullptr, 10) * 1024 : 0;
}

bool memory_open(bool may_reset) {
    status_file = open("/proc/self/status", O_RDONLY | O_CLOEXEC);
    statm_file = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    reset_file = may_reset ? open("/proc/self/clear_refs", O_WRONLY | O_CLOEXEC) : -1;
    return reset_high_water();
}

int64_t memory_peak(void) {
    static int64_t last_faults = -1, last_resident, last_mark;
    struct rusage usage;
    const int64_t faults = getrusage(RUSAGE_SELF, &usage) == 0 ? usage.ru_minflt + usage.ru_majflt : -1;
    const int64_t resident = read_resident();
    /* Memory cannot come and go without a page fault, so the slower reading is not needed. */
    if (faults >= 0 && faults == last_faults && resident == last_resident)
        return resident;

    char status[8192];
    read_proc(status_file, status, sizeof status);
    const int64_t mark = memory_field(status, "VmHWM:");
    int64_t peak = resident > last_resident ? resident : last_resident;
    if (mark > last_mark && mark > peak)
        peak = mark;
    /* Where the mark cannot be reset, it speaks of this interval only when it has risen. */
    last_mark = reset_high_water() ? 0 : mark;
    last_faults = faults;
    last_resident = resident;
    return peak;
}

/* opendir would take its buffer from the heap. */
static int32_t count_descriptors(void) {
    alignas(struct dirent64) char entries[4096];
    const int folder = open("/proc/self/fd", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    int32_t count = 0;
    if (folder < 0)
        return 0;
    for (long length; (length = syscall(SYS_getdents64, folder, entries, sizeof entries)) > 0;)
        for (long at = 0; at < length; at += ((const struct dirent64 *)(entries + at))->d_reclen)
            count += entries[at + (long)offsetof(struct dirent64, d_name)] != '.';
    close(folder);
    return count - 1;
}

void memory_read(StepSample *sample) {
    char status[8192];
    read_proc(status_file, status, sizeof status);
    sample->resident = memory_field(status, "VmRSS:");
    sample->anonymous = memory_field(status, "RssAnon:");
    sample->shared = memory_field(status, "RssShmem:");
    sample->mapped = memory_field(status, "VmSize:");
    sample->threads = (int32_t)(memory_field(status, "Threads:") / 1024); /* a count, and no size */
    const int32_t descriptors = count_descriptors();
    if (descriptors > 0) /* a process that has used them all up cannot count them */
        sample->descriptors = descriptors;
}

int64_t memory_resident_part(const void *start, int64_t bytes) {
    const int64_t page = getpagesize(), lead = (int64_t)((uintptr_t)start % (uintptr_t)page);
    unsigned char present[4096];
    int64_t absent = 0;
    for (int64_t done = 0, pages = (lead + bytes) / page; done < pages;) {
        const int64_t count = pages - done < (int64_t)sizeof present ? pages - done : (int64_t)sizeof present;
        if (mincore((char *)start - lead + done * page, (size_t)(count * page), present) != 0)
            return 0;
        for (int64_t i = 0; i < count; i++)
            absent += !(present[i] & 1);
        done += count;
    }
    return bytes > absent * page ? bytes - absent * page : 0;
}

int64_t memory_pinned(void) {
    char status[8192];
    read_proc(status_file, status, sizeof status);
    return memory_field(status, "VmPin:") + memory_field(status, "VmLck:");
}
