#include "diag/probe/growers.h"

#include "diag/probe/backtrace.h"
#include "diag/probe/probe.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

enum { LEAST_RISE = 4096 };

/* The share of the run that may go into looking up symbols. */
static const double NAMING_SHARE = 1e-3;

/* How a site has passed its own highest value, from sample to sample. */
typedef struct {
    int64_t highest, gain, largest_gain, gains;
} Climb;
static Climb climbs[MOST_SITES];

void growers_follow_sites(void) {
    static bool started;
    for (int i = 0; i < sites.site_count; i++) {
        Climb *climb = &climbs[i];
        const int64_t gain = sites.sites[i].live - climb->highest;
        if (gain <= 0)
            continue;
        climb->highest += gain;
        climb->gain += started * gain;
        climb->gains += started;
        if (started && gain > climb->largest_gain)
            climb->largest_gain = gain;
    }
    started = true;
}

void growers_age_sites(void) {
    for (Climb *climb = climbs; climb < climbs + sites.site_count; climb++)
        *climb = (Climb){climb->highest, climb->gain / 2, climb->largest_gain / 2, (climb->gains + 1) / 2};
}

/* A leak gains again and again, and keeps what it gains. One large array decides only where nothing does. */
static int64_t leak_likeness(int site) {
    const Climb *climb = &climbs[site];
    const int64_t live = sites.sites[site].live, kept = live < climb->gain ? live : climb->gain;
    return (kept > climb->largest_gain ? (kept - climb->largest_gain) * climb->gains : 0) + kept / 1024;
}

/* -1 if none has gained. */
static int leading_site(int owner) {
    int best = -1;
    int64_t most = 0;
    for (int i = 0; i < sites.site_count; i++)
        if (sites.sites[i].owner == owner && leak_likeness(i) > most)
            most = leak_likeness(best = i);
    return best;
}

/* From the least in the run's first half, but for its very start, to the most in its last quarter. */
static int64_t rise_of(const int64_t *bytes, int64_t samples) {
    int64_t least = INT64_MAX, most = 0;
    for (int64_t i = samples / 8; i <= samples / 2 && i < samples; i++)
        least = bytes[i] < least ? bytes[i] : least;
    for (int64_t i = samples * 3 / 4; i < samples; i++)
        most = bytes[i] > most ? bytes[i] : most;
    return most - least;
}

typedef struct {
    int owner;
    bool shared_pages;
    int64_t rise;
} Grower;

static int choose(const OwnerHistory *history, int64_t samples, Grower chosen[LOG_OWNERS]) {
    int count = 0;
    for (int i = 0; i < 2 * history->owner_count; i++) {
        const Grower grower = {i / 2, i % 2, rise_of(history->bytes[i / 2][i % 2], samples)};
        if (grower.rise < LEAST_RISE || (count == LOG_OWNERS && grower.rise <= chosen[count - 1].rise))
            continue;
        int at = count < LOG_OWNERS ? count++ : count - 1;
        for (; at > 0 && chosen[at - 1].rise < grower.rise; at--)
            chosen[at] = chosen[at - 1];
        chosen[at] = grower;
    }
    return count;
}

/* The latest lead of each owner, as it was named. */
typedef struct {
    Site site;
    char function[sizeof((OwnerEntry *)nullptr)->function], backtrace[sizeof((OwnerEntry *)nullptr)->backtrace];
    bool found, named;
} Lead;

/* An owner that has given everything back keeps the lead that it had. */
static void update_lead(Lead *lead, int owner) {
    if (!sites_lock())
        return;
    const int number = leading_site(owner);
    if (number >= 0) {
        const Site *site = &sites.sites[number];
        lead->named &= site->key.address == lead->site.key.address &&
                       memcmp(site->frames, lead->site.frames, sizeof site->frames) == 0;
        lead->site = *site;
        lead->found = true;
    }
    sites_unlock();
}

static void name_lead(Lead *lead, bool final) {
    static double spent;
    const double began = phase_clock();
    if (!lead->found || lead->named || (!final && spent > NAMING_SHARE * (began - probe.started)))
        return;
    const Site *site = &lead->site;
    Dl_info place = {};
    dladdr((const char *)site->key.address - 1, &place);
    snprintf(lead->function, sizeof lead->function, "%s", place.dli_sname ? place.dli_sname : "");
    backtrace_print(site->frame_count ? site->frames : &site->key.address,
                    site->frame_count ? site->frame_count : 1, lead->backtrace, sizeof lead->backtrace);
    lead->named = true;
    spent += phase_clock() - began;
}

static void describe_lead(const Lead *lead, OwnerEntry *entry) {
    const SiteKey *key = &lead->site.key;
    entry->phase = key->phase;
    entry->call = key->call;
    entry->routine = key->routine;
    entry->other_thread = key->other_thread;
    entry->block_bytes = lead->site.block_bytes;
    if (lead->named) {
        memcpy(entry->function, lead->function, sizeof entry->function);
        memcpy(entry->backtrace, lead->backtrace, sizeof entry->backtrace);
    }
}

void growers_publish(const OwnerHistory *history, int64_t samples, bool final) {
    static Lead leads[MOST_OWNERS];
    RankLog *log = probe.log;
    Grower chosen[LOG_OWNERS];
    const int count = choose(history, samples, chosen);
    for (int i = 0; i < count; i++) {
        const Grower *grower = &chosen[i];
        const Owner *owner = &sites.owners[grower->owner];
        Lead *lead = &leads[grower->owner];
        OwnerEntry entry = {.party = owner->party,
                            .shared_pages = grower->shared_pages,
                            .phase = LOG_NONE,
                            .call = LOG_NONE,
                            .routine = LOG_NONE};
        memcpy(entry.library, owner->name, sizeof entry.library);
        memcpy(entry.bytes, history->bytes[grower->owner][grower->shared_pages],
               (size_t)samples * sizeof *entry.bytes);
        if (!grower->shared_pages) {
            update_lead(lead, grower->owner);
            name_lead(lead, final);
        }
        if (!grower->shared_pages && lead->found)
            describe_lead(lead, &entry);
        log->owners[i] = entry;
    }
    log->head.owner_count = count;
}
