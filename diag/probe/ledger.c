#include "diag/probe/ledger.h"

#include "diag/probe/holdings.h"
#include "diag/probe/memory.h"
#include "diag/probe/probe.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A mapping's first line is "start-end perms offset device inode path". Device memory that a network driver
 * maps is shared too. */
static int64_t *part_of(Ledger *ledger, const char *mapping) {
    const char *permissions = strchr(mapping, ' ');
    if (permissions && strlen(permissions) > 4 && permissions[4] == 's')
        return &ledger->shared;
    return strchr(mapping, '/') && !strstr(mapping, "/anon_hugepage") ? &ledger->code : &ledger->heap;
}

static void add_mappings(Ledger *ledger, FILE *smaps, bool by_owner) {
    int64_t *part = &ledger->heap;
    char line[4400], mapping[sizeof line] = "";
    while (fgets(line, sizeof line, smaps)) {
        if (line[0] < 'A' || line[0] > 'Z') { /* field names start with a capital, addresses never do */
            part = part_of(ledger, line);
            line[strcspn(line, "\n")] = '\0';
            memcpy(mapping, line, strlen(line) + 1);
        } else if (strncmp(line, "Pss:", 4) == 0 || strncmp(line, "Private_Hugetlb:", 16) == 0) {
            const int64_t bytes = memory_field(line, ":"); /* huge pages are left out of Pss */
            *part += bytes;
            if (by_owner && part != &ledger->heap)
                holdings_add_mapping(strtoull(mapping, nullptr, 16), mapping + strcspn(mapping, "/"),
                                     part == &ledger->shared, bytes);
        } else if (strncmp(line, "Rss:", 4) == 0) {
            ledger->resident += memory_field(line, ":");
        }
    }
}

void ledger_take(int point) {
    Ledger ledger = {};
    FILE *file = fopen("/proc/self/smaps", "re");
    if (!file)
        return;
    holdings_begin();
    add_mappings(&ledger, file, point == LEDGER_STEADY);
    fclose(file);
    if (point == LEDGER_STEADY)
        holdings_end(ledger.heap + ledger.shared + ledger.code);
    own_resident(&ledger.arrays, &ledger.workspace);
    ledger.heap -= ledger.arrays + ledger.workspace;
    ledger.pinned = memory_pinned();
    probe.log->head.ledger[point] = ledger;
}
