/* What a check searches. */
#ifndef MINISCF_AREAS_H
#define MINISCF_AREAS_H

#include "app/search/check/draw.h"

typedef struct {
    const char *name;
    Drawer *draw;
    enum {
        AREA_PLAIN,
        AREA_FORCED,  /* each block of cases has other algorithms forced */
        AREA_QUERIED, /* every third block has spare workspace, to show what a short one would hide */
        AREA_ALONE    /* each case is a launch of its own */
    } kind;
    const char *ranks; /* the counts to try; "most" is all that the check may use */
    int64_t block;     /* cases that share a launch */
    double share;      /* of the time, for each count of ranks */
    int64_t cases;     /* that there are, or 0 for no end */
} Area;

enum { AREAS_MOST = 12 };

/* Returns how many there are. */
int areas_list(Area areas[AREAS_MOST]);

/* Free it with draw_free. */
Draw area_draw(const Area *area, int64_t seed, int64_t ranks, int64_t index);

#endif
