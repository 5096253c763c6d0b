#include "app/workloads/catalogue.h"

#define DECLARE(name, workload) extern const Workload workload;
WORKLOADS(DECLARE)

const Workload *catalogue_workload(const char *name) {
#define ROW(name, workload) {name, &(workload)},
    static const struct {
        const char *name;
        const Workload *workload;
    } rows[] = {WORKLOADS(ROW)};
    for (size_t i = 0; i < sizeof rows / sizeof rows[0]; i++)
        if (streq(rows[i].name, name))
            return rows[i].workload;
    return nullptr;
}
