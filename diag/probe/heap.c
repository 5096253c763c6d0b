#include "diag/probe/heap.h"

#include "diag/probe/memory.h"

/* A caller's interval doubles after so many samples. One that takes a backtrace counts as several, and its
 * interval may grow further. One from a place that keeps only a few counts as several too: no leak is there. */
enum { SAMPLES_AT_EACH_INTERVAL = 512, UNWOUND_SAMPLES = 16, FLEETING_SAMPLES = 8, FEW_KEPT = 4 };
enum { WIDEST_INTERVAL = 16 << 10, WIDEST_UNWOUND_INTERVAL = 256 << 10 };

#define MOST_WEIGHT ((1ULL << 47) - 1)

typedef struct {
    void *block;
    uint64_t weight : 47, whole : 1 /* the weight is the block's size */, site : 16;
} Sample;

uint64_t heap_tags[1 << HEAP_BUCKET_BITS];
uint8_t heap_sparseness[1 << HEAP_CALLER_BITS];
FAST_THREAD_LOCAL uint64_t heap_random;

static Sample buckets[1 << HEAP_BUCKET_BITS][HEAP_WAYS];
static uint16_t samples_taken[1 << HEAP_CALLER_BITS];

static size_t bucket_of(const void *block) {
    return heap_hash(block) >> (64 - HEAP_BUCKET_BITS);
}

static void set_way(size_t bucket, int way, Sample sample) {
    const uint64_t tag = sample.block ? heap_tag(heap_hash(sample.block)) : 0;
    const Sample old = buckets[bucket][way];
    site_add(sample.site, (int64_t)sample.weight);
    site_add(old.site, -(int64_t)old.weight);
    buckets[bucket][way] = sample;
    __atomic_store_n(&heap_tags[bucket], (heap_tags[bucket] & ~(0xffffULL << 16 * way)) | tag << 16 * way,
                     __ATOMIC_RELAXED);
}

/* Lower is better: a merge within a site or an owner leaves its sum as it is. */
static uint64_t merge_cost(const Sample *a, const Sample *b) {
    const uint64_t distance = a->site == b->site                                         ? 0
                              : sites.sites[a->site].owner == sites.sites[b->site].owner ? 1
                                                                                         : 2;
    return (distance << 60) + a->weight + b->weight;
}

/* Either stays with a chance in proportion to its weight, and stands for both, so every sum stays right on
 * average. */
static Sample merge(Sample a, Sample b) {
    const uint64_t sum = (uint64_t)a.weight + b.weight;
    Sample kept = (heap_random * 0xff51afd7ed558ccdU >> 16) % sum < a.weight ? a : b;
    kept.weight = sum & MOST_WEIGHT;
    kept.whole = false;
    return kept;
}

/* In a full bucket two samples become one, so any number of blocks may be live. */
static void insert(Sample sample) {
    const size_t bucket = bucket_of(sample.block);
    const Sample *ways = buckets[bucket];
    for (int way = 0; way < HEAP_WAYS; way++)
        if (ways[way].block == sample.block) /* whose free was not seen */
            return set_way(bucket, way, sample);
    for (int way = 0; way < HEAP_WAYS; way++)
        if (!ways[way].block)
            return set_way(bucket, way, sample);
    int first = 0, second = HEAP_WAYS;
    const Sample *const all[HEAP_WAYS + 1] = {ways, ways + 1, ways + 2, ways + 3, &sample};
    for (int i = 0; i < HEAP_WAYS; i++)
        for (int k = i + 1; k <= HEAP_WAYS; k++)
            if (merge_cost(all[i], all[k]) < merge_cost(all[first], all[second])) {
                first = i;
                second = k;
            }
    set_way(bucket, first, merge(*all[first], *all[second]));
    if (second < HEAP_WAYS)
        set_way(bucket, second, sample);
}

static void thin_out(const void *caller, bool unwound, bool fleeting) {
    const size_t slot = heap_hash(caller) >> (64 - HEAP_CALLER_BITS);
    if (heap_interval(caller) >= (unwound ? WIDEST_UNWOUND_INTERVAL : WIDEST_INTERVAL))
        return;
    const int count = unwound ? UNWOUND_SAMPLES : fleeting ? FLEETING_SAMPLES : 1;
    samples_taken[slot] = (uint16_t)(samples_taken[slot] + count);
    if (samples_taken[slot] >= SAMPLES_AT_EACH_INTERVAL) {
        samples_taken[slot] = 0;
        heap_sparseness[slot]++;
    }
}

void heap_add(void *block, size_t asked, size_t weight, void *caller) {
    Allocation allocation;
    if (!sites_begin_allocation(caller, (int64_t)asked, (int64_t)weight, &allocation))
        return;
    thin_out(caller, allocation.unwound, sites.sites[allocation.site].live < FEW_KEPT * (int64_t)weight);
    insert((Sample){block, weight & MOST_WEIGHT, weight == heap_block_size(asked), (uint16_t)allocation.site});
    sites_unlock();
}

void heap_remove(const void *block) {
    if (sites_busy || !sites_lock())
        return;
    const size_t bucket = bucket_of(block);
    for (int way = 0; way < HEAP_WAYS; way++)
        if (buckets[bucket][way].block == block)
            set_way(bucket, way, (Sample){nullptr});
    sites_unlock();
}

/* Small blocks share their pages, and count as resident. */
void heap_count_resident(int64_t by_owner[MOST_OWNERS]) {
    for (size_t bucket = 0; bucket < 1 << HEAP_BUCKET_BITS; bucket++)
        for (int way = 0; heap_tags[bucket] && way < HEAP_WAYS; way++) {
            const Sample *sample = &buckets[bucket][way];
            const int64_t weight = (int64_t)sample->weight;
            by_owner[sites.sites[sample->site].owner] +=
                sample->whole && weight >= 32 << 10 ? memory_resident_part(sample->block, weight) : weight;
        }
}
