#include "app/bundle/export.h"

#include "diag/record/logs.h"
#include "diag/stack/stack.h"

#include <fnmatch.h>

/* A place in the manifest, where * is any member or item. A number or a truth value leaves from any listed
 * place, and a text only in its public form. */
typedef struct {
    const char *place;
    PublicForm *form;  /* NULL if no text belongs there */
    const char *label; /* for report.md, if it tells of the site; "" to use the member's name */
} Field;

static char *public_commit(Censor *censor, const char *text) {
    const char *rest = text + strspn(text, "0123456789abcdef");
    return !rest[0] || streq(rest, "-dirty") ? public_as_is(censor, text) : public_versions(censor, text);
}

static char *public_program(Censor *censor, const char *text) {
    return censor->keep_program ? public_as_is(censor, text) : public_message(censor, text);
}

static char *public_source(Censor *censor, const char *text) {
    return streq(text, "environment") ? public_as_is(censor, text) : public_path(censor, text);
}

/* The first that fits decides. */
static const Field fields[] = {
    {"format"},
    {"id"},
    {"ranks"},
    {"finished"},
    {"unsaved"},
    {"cut_off"},
    {"seconds"},
    {"digests_differ/*"},
    {"started", public_as_is, "started"},
    {"title", public_program},
    {"command/*", public_message},
    {"given/*", public_message},
    {"deck/*", public_message},
    {"summary", public_message},
    {"stopped_by", public_message},
    {"result/digest", public_commit},
    {"result/*"},
    {"result/*/*"},
    {"result/*/*/*"},
    {"failure/message", public_message},
    {"failure/*", public_as_is},
    {"shrink/finding", public_as_is},
    {"shrink/*", public_message},
    {"shrink/passing/*", public_message},
    {"build/commit", public_commit, "miniscf's commit"},
    {"build/*", public_versions, "build"},
    {"stack/blas/version", public_as_is, "version"},
    {"stack/*/file", public_path, "loaded"},
    {"stack/mpi/*", public_versions, "version"},
    {"stack/scalapack/name", public_versions, "version"},
    {"stack/blas/name", public_versions, "version"},
    {"stack/libraries/*", public_path, "loaded"},
    {"stack/limits/*", public_value, ""},
    {"stack/environment/LD_PRELOAD", public_paths, ""},
    {"stack/environment/LD_LIBRARY_PATH", public_paths, ""},
    {"stack/environment/LOADEDMODULES", public_modules, ""},
    {"stack/environment/SLURM_JOB_*"},
    {"stack/environment/PBS_*"},
    {"stack/environment/*", public_value, ""},
    {"survey/transport/*", public_message, "transport"},
    {"survey/fingerprint/*/*", public_message},
    {"survey/settings/*/source", public_source, "settings from"},
    {"survey/settings/*/variable", public_name},
    {"survey/settings/*/*", public_value, "a setting's value"},
    {"watch/program", public_program, "program"},
    {"watch/command/*", public_argument, "argument"},
    {"watch/*"},
    {"watch/replay/routine", public_as_is},
    {"watch/replay/*"},
    {"watch/replay/differences/*", public_message},
    {"watch/saved/*", public_message},
    {"watch/saved/keys/*", public_message},
};

static const Field *field_at(const char *place) {
    for (size_t i = 0; i < sizeof fields / sizeof fields[0]; i++)
        if (fnmatch(fields[i].place, place, FNM_PATHNAME) == 0)
            return &fields[i];
    return nullptr;
}

static json_t *export_value(Censor *censor, json_t *value, const char *place) {
    const Field *field = field_at(place);
    if (!field || (json_is_string(value) && !field->form))
        return nullptr;
    char *text = json_is_string(value) ? field->form(censor, json_string_value(value))
                                       : json_dumps(value, JSON_ENCODE_ANY);
    if (field->label && text && (json_is_string(value) || !field->label[0]))
        censor_disclose(censor, field->label[0] ? field->label : basename(place), text);
    json_t *cleared = json_is_string(value) ? json_string(text) : json_incref(value);
    free(text);
    return cleared;
}

/* Settings have the user's names, and all other members miniscf's. NULL if the member must stay behind. */
static char *export_name(Censor *censor, const char *name, const char *place) {
    if (streq(place, "stack/environment"))
        return public_name(censor, name);
    if (streq(place, "survey/settings")) {
        char *cleared = public_name(censor, name);
        censor_disclose(censor, "setting", cleared);
        return cleared;
    }
    return vocabulary_allows(&censor->vocabulary, name, strlen(name), ALLOW_OWN_WORDS)
               ? public_as_is(censor, name)
               : nullptr;
}

/* A new reference, or NULL if nothing of it may leave. */
// NOLINTNEXTLINE(misc-no-recursion): jansson limits the depth
static json_t *export_json(Censor *censor, json_t *json, const char *place) {
    if (!json_is_object(json) && !json_is_array(json))
        return export_value(censor, json, place);
    json_t *cleared = json_is_object(json) ? json_object() : json_array(), *item;
    const char *name;
    char *inner = text_format("%s/item", place);
    JSON_EACH (json, item) {
        json_array_append_new(cleared, export_json(censor, item, inner));
    }
    free(inner);
    json_object_foreach (json, name, item) {
        char *public_key = export_name(censor, name, place);
        inner = text_format("%s%s%s", place, place[0] ? "/" : "", public_key ? public_key : "");
        if (public_key)
            json_object_set_new(cleared, public_key, export_json(censor, item, inner));
        free(inner);
        free(public_key);
    }
    if (json_object_size(cleared) + json_array_size(cleared) > 0 || json_equal(cleared, json))
        return cleared;
    json_decref(cleared);
    return nullptr;
}

/* The padding is cleared too, since it may hold the end of an earlier text. */
static void export_text(Censor *censor, char *field, size_t size, PublicForm *form, const char *label) {
    char *cleared = form(censor, field);
    memset(field, 0, size);
    snprintf(field, size, "%s", cleared);
    if (label)
        censor_disclose(censor, label, field);
    free(cleared);
}
#define EXPORT_TEXT(field, form, label) export_text(censor, field, sizeof(field), form, label)

static void export_frames(Censor *censor, char *backtrace, size_t size) {
    export_text(censor, backtrace, size, public_frames, nullptr);
    char *frames = text_format("%s", backtrace), *rest = frames;
    while (rest)
        censor_disclose(censor, "frame", strsep(&rest, "\n"));
    free(frames);
}

static char *public_file(Censor *censor, const char *text) {
    return censor->keep_program || !text[0] ? public_as_is(censor, text) : public_library(censor, text);
}

/* A function is public if its file is. */
static void export_owner(Censor *censor, OwnerEntry *owner) {
    char *name = text_format("%s", owner->library);
    EXPORT_TEXT(owner->library, public_file, "holds memory");
    if (!streq(name, owner->library))
        memset(owner->function, 0, sizeof owner->function);
    EXPORT_TEXT(owner->function, public_as_is, "allocates");
    export_frames(censor, owner->backtrace, sizeof owner->backtrace);
    free(name);
}

/* Writes the log without its areas, which hold the stack's texts and the list of calls. Returns its length. */
static size_t export_log(Censor *censor, const Rank *rank, double epoch, char *bytes) {
    RankHead copy = *rank->head, *head = &copy;
    Rank view = *rank;
    view.head = head;
    memset(head->areas, 0, sizeof head->areas);
    head->latest_turns = head->listed_calls = 0;
    head->solves = (SolveLog){.step_solves = head->solves.step_solves}; /* the rest is in the manifest by now */
    EXPORT_TEXT(head->node.host, public_host, "host");
    EXPORT_TEXT(head->node.os, public_as_is, "OS");
    EXPORT_TEXT(head->node.kernel, public_as_is, "kernel");
    EXPORT_TEXT(head->node.cpu, public_as_is, "CPU");
    EXPORT_TEXT(head->node.blas_kernel, public_as_is, "BLAS kernel");
    EXPORT_TEXT(head->node.vector_unit, public_as_is, "vector unit");
    EXPORT_TEXT(head->node.binding, public_as_is, nullptr);
    EXPORT_TEXT(head->exit.finding, public_as_is, nullptr);
    EXPORT_TEXT(head->exit.message, public_message, "a rank ended with");
    export_frames(censor, head->exit.backtrace, sizeof head->exit.backtrace);
    /* With no process to look for and an old heartbeat, the copy never reads as still running. */
    head->pid = head->pid_start = head->kernel_id = 0;
    head->heartbeat -= epoch;
    head->last_progress -= epoch;
    log_pack(&view, bytes);
    const Rank packed = log_view_packed((RankHead *)bytes);
    for (OwnerEntry *owner = packed.owners; owner < packed.owners + head->owner_count; owner++)
        export_owner(censor, owner);
    for (Holding *holding = packed.holdings; holding < packed.holdings + head->holding_count; holding++) {
        EXPORT_TEXT(holding->library, public_file, "holds memory");
        EXPORT_TEXT(holding->segment, public_name, "shared segment");
    }
    return log_packed_bytes(head);
}

void export_learn(Censor *censor, const Record *record) {
    const json_t *names = json_object_get(record->manifest, "private");
    vocabulary_add(censor->vocabulary.private, json_text_at(names, "user"));
    vocabulary_add(censor->vocabulary.private, json_text_at(names, "account"));
    for (int64_t i = 0; i < record->rank_count && !censor->keep_hosts; i++) {
        const char *host = record->ranks[i].head->node.host;
        char *first_label = text_format("%.*s", (int)strcspn(host, ".-_"), host);
        vocabulary_add(censor->vocabulary.private, first_label);
        free(first_label);
    }
}

Record export_record(Censor *censor, const Record *record) {
    Record cleared = {.folder = text_format("%s", record->folder),
                      .run_id = record->run_id,
                      .manifest = export_json(censor, record->manifest, ""),
                      .bytes = text_malloc(record->length)};
    const double epoch = record->rank_count ? record->ranks[0].head->last_progress - 1e6 : 0;
    for (const Rank *rank = record->ranks; rank < record->ranks + record->rank_count; rank++)
        cleared.length += export_log(censor, rank, epoch, cleared.bytes + cleared.length);
    logs_index(&cleared);
    return cleared;
}
