/* The probe's count of this program's live bytes, against the program's own. */
#include "diag/probe/heap.h"
#include "diag/probe/probe.h"
#include "kernels/random.h"
#include "tests/unit/unit.h"

#include <sys/mman.h>

static double counted(void) {
    for (int i = 0; i < sites.owner_count; i++)
        if (sites.owners[i].party == PARTY_PROGRAM)
            return (double)sites.owners[i].live;
    return 0;
}

enum { THREADS = 3, BLOCKS = 100000 };
static struct {
    void *start;
    size_t bytes;
} blocks[THREADS][BLOCKS];

/* Far more blocks stay live than the table has places. */
static void *churn(void *number) {
    const uint64_t thread = *(const uint64_t *)number;
    for (uint64_t turn = 0; turn < 3 * (uint64_t)BLOCKS; turn++) {
        const uint64_t dice = random_mix(turn * THREADS + thread);
        const size_t at = dice % BLOCKS, bytes = 1 + (dice >> 20) % (dice >> 60 ? 200 : 40000);
        if (dice >> 40 & 1) {
            free(blocks[thread][at].start);
            blocks[thread][at].start = dice >> 41 & 1 ? malloc(bytes) : aligned_alloc(8, bytes);
        } else {
            blocks[thread][at].start = realloc(blocks[thread][at].start, bytes);
        }
        blocks[thread][at].bytes = heap_block_size(bytes);
    }
    return nullptr;
}

TEST(the_sampled_heap_is_within_three_percent_on_any_thread_and_returns_to_nothing) {
    static const uint64_t numbers[THREADS] = {0, 1, 2};
    const double before = counted();
    pthread_t threads[THREADS];
    double live = 0;
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], nullptr, churn, (void *)&numbers[i]), 0);
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_join(threads[i], nullptr), 0);
    for (int thread = 0; thread < THREADS; thread++)
        for (int i = 0; i < BLOCKS; i++)
            live += (double)blocks[thread][i].bytes;
    assert_near(counted() - before, live, 0.03 * live);
    for (int i = 0; i < THREADS * BLOCKS; i++)
        free(blocks[i / BLOCKS][i % BLOCKS].start);
    assert_near(counted(), before, 65536);
}

TEST(mappings_are_counted_exactly_however_they_are_cut_and_replaced) {
    enum { PAGES = 200 };
    const size_t page = (size_t)getpagesize();
    char *start = mmap(nullptr, PAGES * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    const double before = counted();
    bool held[PAGES] = {false};
    for (uint64_t turn = 0; turn < 5000; turn++) {
        const uint64_t dice = random_mix(turn);
        const size_t first = dice % PAGES, count = 1 + (dice >> 16) % (PAGES - first) / (1 + (dice >> 32) % 8);
        const bool holds = dice >> 48 & 1;
        if (dice >> 49 & 1)
            assert_int_equal(munmap(start + first * page, count * page), 0);
        assert_ptr_equal(mmap(start + first * page, count * page - 1, holds ? PROT_WRITE : PROT_NONE,
                              (dice >> 50 & 1 ? MAP_SHARED : MAP_PRIVATE) | MAP_ANONYMOUS | MAP_FIXED, -1, 0),
                         start + first * page);
        memset(held + first, holds, count);
        size_t pages = 0;
        for (int i = 0; i < PAGES; i++)
            pages += held[i];
        assert_near(counted() - before, (double)(pages * page), 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_sampled_heap_is_within_three_percent_on_any_thread_and_returns_to_nothing),
        cmocka_unit_test(mappings_are_counted_exactly_however_they_are_cut_and_replaced)};
    probe_start();
    sites_start();
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
