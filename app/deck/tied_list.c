#include "app/deck/tied_list.h"

#include "app/deck/case_words.h"
#include "kernels/failure.h"
#include "kernels/list/rehearsal.h"
#include "kernels/replay/saved.h"

static TiedList *tie_source(TiedList *tied, int status) {
    if (status == 0 && list_source_parse(&tied->source, LIST_EVERY_RANK, &tied->list) == 0 &&
        list_find_ties(&tied->list, &tied->ties) == 0)
        return tied;
    tied_list_free(tied);
    return nullptr;
}

TiedList *tied_list_of_text(const char *text, const char *folder) {
    TiedList *tied = text_calloc(1, sizeof *tied);
    tied->source = (ListSource){.name = CASE_CALLS};
    text_add(&tied->source.text, "%s", text);
    snprintf(tied->source.folder, sizeof tied->source.folder, "%s", folder);
    return tie_source(tied, 0);
}

/* Takes the path over. */
static TiedList *of_file(char *path) {
    TiedList *tied = text_calloc(1, sizeof *tied);
    const int status = list_source_read(path, &tied->source);
    free(path);
    return tie_source(tied, status);
}

TiedList *tied_list_of_record(const Record *record) {
    const json_t *deck = json_object_get(record->manifest, "deck");
    if (json_object_get(record->manifest, "shrink") && folder_has(record->folder, CASE_CALLS))
        return of_file(text_format("%s/" CASE_CALLS, record->folder));
    if (streq(json_text_at(deck, "workload"), "replay")) {
        TiedList *given = of_file(case_input_path(record->manifest, json_text_at(deck, "calls")));
        if (given && tied_list_has_files(given))
            return given;
        tied_list_free(given);
        failure_clear();
    }
    TiedList *tied = text_calloc(1, sizeof *tied);
    return tie_source(tied, list_source_from_record(record, &tied->source));
}

static TiedList *rewritten_once(const TiedList *tied, const Rewrite *rewrite) {
    char *text = list_rewrite(&tied->list, &tied->ties, rewrite);
    TiedList *rewritten = tied_list_of_text(text, tied->source.folder);
    free(text);
    return rewritten;
}

/* Reading a list numbers its handles, and writing it names them by those numbers. */
TiedList *tied_list_rewritten(const TiedList *tied, const Rewrite *rewrite) {
    TiedList *changed = rewritten_once(tied, rewrite),
             *renamed = changed ? rewritten_once(changed, &(Rewrite){}) : nullptr;
    tied_list_free(changed);
    return renamed;
}

bool tied_list_has_files(const TiedList *tied) {
    for (size_t k = 0; k < tied->list.call_texts.count; k++)
        if (tied->list.calls[k]->call.files)
            return true;
    return false;
}

bool tied_list_move_files(TiedList *tied, const char *folder, Text *error) {
    int count = 0;
    for (size_t k = 0; k < tied->list.call_texts.count; k++) {
        const Call *call = &tied->list.calls[k]->call;
        for (int i = 0; call->files && i < call->signature->count && !error->length; i++) {
            if (!call->files[i])
                continue;
            char *from = saved_path(&tied->list, call->files[i]);
            free(call->files[i]);
            call->files[i] = text_format("matrix%d.mtx", ++count);
            record_copy_file(from, folder, call->files[i], error);
            free(from);
        }
    }
    snprintf(tied->source.folder, sizeof tied->source.folder, "%s", folder);
    return error->length == 0;
}

void tied_list_free(TiedList *tied) {
    if (!tied)
        return;
    ties_free(&tied->ties);
    list_free(&tied->list);
    text_free(&tied->source.text);
    free(tied);
}
