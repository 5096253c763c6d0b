/* Puts into the log the owners whose memory has risen most, each with the site that added most to it. Whether
 * that is a leak is judged later, from the record. */
#ifndef MINISCF_GROWERS_H
#define MINISCF_GROWERS_H

#include "diag/probe/sites.h"

/* For each owner: its live bytes, and then the pages in use of its shared segments, at each sample. */
typedef struct {
    int64_t bytes[MOST_OWNERS][2][LOG_SAMPLES];
    int owner_count;
} OwnerHistory;

/* With the sites' lock, at each sample. */
void growers_follow_sites(void);

/* When the timeline is thinned out. Start-up then counts for ever less. */
void growers_age_sites(void);

/* Looking up symbols is slow, so unless `final` is set some names may wait for a later call. */
void growers_publish(const OwnerHistory *history, int64_t samples, bool final);

#endif
