#include "diag/probe/ledger.h"

#include "diag/probe/memory.h"
#include "diag/probe/probe.h"

#include <stdio.h>
#include <string.h>

/* A mapping's first line is "start-end perms offset device inode path". Device memory that a network driver
 * maps is shared too. */
static int64_t *part_of(Ledger *ledger, const char *mapping) {
    const char *permissions = strchr(mapping, ' ');
    if (permissions && strlen(permissions) > 4 && permissions[4] == 's')
        return &ledger->shared;
    return strchr(mapping, '/') && !strstr(mapping, "/anon_hugepage") ? &ledger->code : &ledger->heap;
}

static void add_mappings(Ledger *ledger, FILE *smaps) {
    int64_t *part = &ledger->heap;
    char line[4400];
    while (fgets(line, sizeof line, smaps)) {
        if (line[0] < 'A' || line[0] > 'Z') { /* field names start with a capital, addresses never do */
            part = part_of(ledger, line);
        } else if (strncmp(line, "Pss:", 4) == 0 || strncmp(line, "Private_Hugetlb:", 16) == 0) {
            *part += memory_field(line, ":"); /* huge pages are left out of Pss */
        } else if (strncmp(line, "Rss:", 4) == 0) {
            ledger->resident += memory_field(line, ":");
        }
    }
}

void ledger_take(int point) {
    Ledger ledger = {0};
    FILE *file = fopen("/proc/self/smaps", "re");
    if (!file)
        return;
    add_mappings(&ledger, file);
    fclose(file);
    own_resident(&ledger.arrays, &ledger.workspace);
    ledger.heap -= ledger.arrays + ledger.workspace;
    ledger.pinned = memory_pinned();
    probe.log->head.ledger[point] = ledger;
}
