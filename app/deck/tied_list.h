/* A list of calls with its ties, for shrink and bundle. A function that gives NULL leaves the reason in
 * `failure`. */
#ifndef MINISCF_TIED_LIST_H
#define MINISCF_TIED_LIST_H

#include "app/deck/list_source.h"
#include "kernels/list/rewrite.h"

/* The list of a shrunk record, and of a bundle. */
#define CASE_CALLS "case.calls"

/* How a shrunk record names the trial of workspace=safe. */
#define SHRINK_MORE_WORKSPACE "with more workspace"

typedef struct {
    ListSource source;
    List list;
    Ties ties;
} TiedList;

/* `folder` holds its saved matrices. */
TiedList *tied_list_of_text(const char *text, const char *folder);

/* The calls that a run made, as its log has them. A shrunk record keeps the list that it replayed, and a
 * replay's log does not name saved matrices, so those give their own list. */
TiedList *tied_list_of_record(const Record *record);

/* A list with these changes, and its handles numbered from 1. */
TiedList *tied_list_rewritten(const TiedList *tied, const Rewrite *rewrite);

bool tied_list_has_files(const TiedList *tied);

/* Copies the saved matrices into the folder, under names that tell nothing, and makes the list use those. */
bool tied_list_move_files(TiedList *tied, const char *folder, Text *error);

void tied_list_free(TiedList *tied);

#endif
