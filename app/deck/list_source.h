/* Where a list of calls comes from: a record's logs, or a file. Needs no MPI; every failure is bad input. */
#ifndef MINISCF_LIST_SOURCE_H
#define MINISCF_LIST_SOURCE_H

#include "app/workloads/case.h"
#include "diag/record/record.h"
#include "kernels/list/list.h"

typedef struct {
    Text text;
    bool recorded;
    char name[CASE_PATH];   /* for messages */
    char folder[CASE_PATH]; /* of its saved matrices */
} ListSource;

/* Free its text whatever the outcome. */
int list_source_read(const char *path, ListSource *source);
int list_source_from_record(const Record *record, ListSource *source);

/* As list_parse. The source must outlive the list. */
int list_source_parse(const ListSource *source, int64_t rank, List *list);

#endif
