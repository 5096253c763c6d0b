/* Stands in front of whichever allocator the program has, and of the calls that map memory. */
#include "diag/probe/heap.h"
#include "diag/probe/mappings.h"

#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/shm.h>

#define CALLER __builtin_return_address(0)

static struct {
    void *(*malloc)(size_t), *(*calloc)(size_t, size_t), *(*realloc)(void *, size_t);
    void *(*memalign)(size_t, size_t), *(*aligned_alloc)(size_t, size_t), *(*valloc)(size_t);
    int (*posix_memalign)(void **, size_t, size_t);
    void (*free)(void *);
    void *(*mmap)(void *, size_t, int, int, int, off_t), *(*mremap)(void *, size_t, size_t, int, ...);
    void *(*shmat)(int, const void *, int);
    int (*munmap)(void *, size_t), (*shmdt)(const void *);
} next;

#define FIND(name) (*(void **)&next.name = dlsym(RTLD_NEXT, #name))

/* All are found at the first call: dlsym frees its last error, and must not be entered again from that free.
 * Before glibc 2.34 it also calls calloc, and does without if that fails. */
__attribute__((cold, noinline)) static void find_next(void) {
    static FAST_THREAD_LOCAL volatile bool finding;
    if (finding)
        return;
    finding = true;
    FIND(free), FIND(malloc), FIND(calloc), FIND(realloc);
    FIND(memalign), FIND(aligned_alloc), FIND(valloc), FIND(posix_memalign);
    FIND(mmap), FIND(mremap), FIND(munmap), FIND(shmat), FIND(shmdt);
    finding = false;
}
#define HAS_NEXT(name) (next.name || (find_next(), next.name))

/* An allocator may map its memory, or build one function on another. That is not counted again. */
#define UNSEEN(statement) (sites_busy++, (statement), sites_busy--)

INTERPOSER void *malloc(size_t bytes) {
    void *block = nullptr;
    if (HAS_NEXT(malloc))
        UNSEEN(block = next.malloc(bytes));
    return heap_allocated(block, bytes, CALLER);
}

INTERPOSER void *calloc(size_t count, size_t size) {
    void *block = nullptr;
    if (HAS_NEXT(calloc))
        UNSEEN(block = next.calloc(count, size));
    return heap_allocated(block, count * size, CALLER);
}

INTERPOSER void *realloc(void *old, size_t bytes) {
    void *block = nullptr;
    if (!HAS_NEXT(realloc))
        return nullptr;
    heap_freeing(old);
    UNSEEN(block = next.realloc(old, bytes));
    return heap_allocated(block, bytes, CALLER);
}

INTERPOSER void *memalign(size_t alignment, size_t bytes) {
    void *block = nullptr;
    if (HAS_NEXT(memalign))
        UNSEEN(block = next.memalign(alignment, bytes));
    return heap_allocated(block, bytes, CALLER);
}

INTERPOSER void *aligned_alloc(size_t alignment, size_t bytes) {
    void *block = nullptr;
    if (HAS_NEXT(aligned_alloc))
        UNSEEN(block = next.aligned_alloc(alignment, bytes));
    return heap_allocated(block, bytes, CALLER);
}

INTERPOSER void *valloc(size_t bytes) {
    void *block = nullptr;
    if (HAS_NEXT(valloc))
        UNSEEN(block = next.valloc(bytes));
    return heap_allocated(block, bytes, CALLER);
}

INTERPOSER int posix_memalign(void **block, size_t alignment, size_t bytes) {
    int error = ENOMEM;
    if (HAS_NEXT(posix_memalign))
        UNSEEN(error = next.posix_memalign(block, alignment, bytes));
    if (!error)
        heap_allocated(*block, bytes, CALLER);
    return error;
}

INTERPOSER void free(void *block) {
    if (!block || !HAS_NEXT(free))
        return;
    heap_freeing(block);
    UNSEEN(next.free(block));
}

/* Open MPI and UCX overwrite the code of the munmap that dlsym gives them, to learn when memory that is
 * registered with the network goes away. That must be the C library's, which free calls directly, or messages
 * would be corrupted. A version that is not the default binds every call, and is hidden from dlsym. */
#define BY_VERSION_ONLY(function, name) __asm__(".symver " #function ", " name "@" LIBC_BASE_VERSION)

/* A reservation that cannot be written holds no memory, and a private view of a file none of its own. */
static void *map(void *wanted, size_t bytes, int protection, int flags, int file, off_t offset, void *caller) {
    void *start = HAS_NEXT(mmap) ? next.mmap(wanted, bytes, protection, flags, file, offset) : MAP_FAILED;
    if (start != MAP_FAILED && (protection & PROT_WRITE) && (flags & (MAP_ANONYMOUS | MAP_SHARED)))
        mappings_add(start, bytes, flags & MAP_SHARED, caller);
    else if (start != MAP_FAILED && (flags & MAP_FIXED))
        mappings_remove(start, bytes);
    return start;
}

BY_VERSION_ONLY(miniscf_mmap, "mmap");
INTERPOSER void *miniscf_mmap(void *wanted, size_t bytes, int protection, int flags, int file, off_t offset) {
    return map(wanted, bytes, protection, flags, file, offset, CALLER);
}

BY_VERSION_ONLY(miniscf_mmap64, "mmap64");
INTERPOSER void *miniscf_mmap64(void *wanted, size_t bytes, int protection, int flags, int file,
                                off64_t offset) {
    return map(wanted, bytes, protection, flags, file, offset, CALLER);
}

/* It is forgotten first, as another thread may get its addresses at once. */
BY_VERSION_ONLY(miniscf_munmap, "munmap");
INTERPOSER int miniscf_munmap(void *start, size_t bytes) {
    mappings_remove(start, bytes);
    return HAS_NEXT(munmap) ? next.munmap(start, bytes) : -1;
}

BY_VERSION_ONLY(miniscf_mremap, "mremap");
INTERPOSER void *miniscf_mremap(void *old, size_t old_bytes, size_t bytes, int flags, ...) {
    va_list arguments;
    va_start(arguments, flags);
    void *wanted = flags & MREMAP_FIXED ? va_arg(arguments, void *) : nullptr;
    va_end(arguments);
    const MappingKind kind = mappings_remove(old, old_bytes);
    void *start = HAS_NEXT(mremap) ? next.mremap(old, old_bytes, bytes, flags, wanted) : MAP_FAILED;
    if (kind != MAPPING_NONE && start == MAP_FAILED)
        mappings_add(old, old_bytes, kind == MAPPING_SHARED, CALLER);
    else if (kind != MAPPING_NONE)
        mappings_add(start, bytes, kind == MAPPING_SHARED, CALLER);
    return start;
}

/* It fails with the value of MAP_FAILED. */
BY_VERSION_ONLY(miniscf_shmat, "shmat");
INTERPOSER void *miniscf_shmat(int segment, const void *wanted, int flags) {
    void *start = HAS_NEXT(shmat) ? next.shmat(segment, wanted, flags) : MAP_FAILED;
    struct shmid_ds status;
    if (start != MAP_FAILED && sites_on && shmctl(segment, IPC_STAT, &status) == 0)
        mappings_add(start, status.shm_segsz, true, CALLER);
    return start;
}

BY_VERSION_ONLY(miniscf_shmdt, "shmdt");
INTERPOSER int miniscf_shmdt(const void *start) {
    mappings_remove((void *)start, mappings_length(start));
    return HAS_NEXT(shmdt) ? next.shmdt(start) : -1;
}
