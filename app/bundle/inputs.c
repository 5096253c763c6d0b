#include "app/bundle/inputs.h"

#include "app/deck/case_words.h"
#include "app/deck/tied_list.h"

/* The title says "scf of FILE, ...". */
static void retitle(json_t *object, const char *key, const char *file) {
    const char *title = json_text_at(object, key), *of = strstr(title, " of ");
    if (of && starts_with(of + strlen(" of "), file))
        json_object_set_new(object, key,
                            json_sprintf("%.*s of the user's file%s", (int)(of - title), title,
                                         of + strlen(" of ") + strlen(file)));
}

static bool settle_files(Record *record, const char *folder, Text *error) {
    static const char *const inputs[] = {"geometry", "matrix", "overlap"};
    json_t *deck = json_object_get(record->manifest, "deck");
    bool left_out = false;
    for (size_t i = 0; i < sizeof inputs / sizeof inputs[0]; i++) {
        const char *path = json_text_at(deck, inputs[i]);
        if (!path[0])
            continue;
        retitle(record->manifest, "title", basename(path));
        retitle(json_object_get(record->manifest, "shrink"), "from", basename(path));
        char *from = case_input_path(record->manifest, path);
        if (folder && !error->length)
            record_copy_file(from, folder, inputs[i], error);
        json_object_set_new(deck, inputs[i], json_string(folder ? inputs[i] : ""));
        left_out = !folder;
        free(from);
    }
    if (left_out) {
        json_object_del(json_object_get(record->manifest, "result"), "eigenvalues");
        json_array_append_new(json_object_get(record->manifest, "given"), json_string("n"));
    }
    return left_out;
}

/* The words as typed may hold any name, so the command is written anew from the keys. */
static void rewrite_command(json_t *manifest) {
    json_array_append_new(json_object_get(manifest, "given"), json_string("workload"));
    const bool runs = json_object_get(json_object_get(manifest, "deck"), "workload") != nullptr;
    json_t *command = json_pack("[s, s]", "miniscf", runs ? "run" : "watch");
    Pairs given = case_keys(manifest);
    PAIRS_EACH (&given, key)
        if (key->value[0])
            json_array_append_new(command, json_sprintf("%s=%s", key->name, key->value));
    json_object_set_new(manifest, "command", command);
    pairs_free(&given);
}

/* The saved solve takes the replay's place. */
static void adopt_saved(Record *record) {
    json_t *keys = json_object_get(json_object_get(record_watch(record), "saved"), "keys"), *value;
    char *folder = realpath(record->folder, nullptr);
    const char *name;
    json_object_foreach (folder ? keys : nullptr, name, value) {
        json_array_append_new(json_object_get(record->manifest, "given"), json_string(name));
        json_object_set_new(
            json_object_get(record->manifest, "deck"), name,
            in_word_list("matrix overlap", name)
                ? json_sprintf("%s/%s", folder, streq(name, "matrix") ? WATCH_MATRIX : WATCH_OVERLAP)
                : json_incref(value));
    }
    free(folder);
}

/* Frames name the program's functions. Those from the innermost out to the library's entry stay. */
static void drop_program_frames(char *backtrace, size_t size) {
    char *end = backtrace;
    for (char *ours = backtrace; (ours = strstr(ours, "(miniscf)\n"));)
        end = ours += strlen("(miniscf)\n");
    memset(end, 0, size - (size_t)(end - backtrace));
}

/* The name may be made of public words. */
static bool hide_name(char *file, size_t size, const char *program) {
    if (strncmp(file, program, size - 1) != 0)
        return false;
    memset(file, 0, size);
    snprintf(file, size, WATCH_APPLICATION);
    return true;
}

/* A backtrace of an allocation has no frame of miniscf's, so it ends at the program's first. */
static void hide_in_owner(OwnerEntry *owner, const char *program) {
    char *mark = text_format("(%s)\n", program), *end = strstr(owner->backtrace, mark);
    while (end && end > owner->backtrace && end[-1] != '\n')
        end--;
    if (end)
        memset(end, 0, strlen(end));
    if (hide_name(owner->library, sizeof owner->library, program))
        memset(owner->function, 0, sizeof owner->function);
    free(mark);
}

static void hide_program(Record *record) {
    json_t *watch = record_watch(record);
    char *program = text_format("%s", json_text_at(watch, "program"));
    json_object_set_new(watch, "program", json_string("an application"));
    json_object_set(record->manifest, "title", json_object_get(watch, "program"));
    json_object_del(watch, "saved");
    json_object_del(watch, "save");
    for (const Rank *rank = record->ranks; rank < record->ranks + record->rank_count; rank++) {
        drop_program_frames(rank->head->exit.backtrace, sizeof rank->head->exit.backtrace);
        for (OwnerEntry *owner = rank->owners; owner < rank->owners + rank->head->owner_count; owner++)
            hide_in_owner(owner, program);
        for (Holding *holding = rank->holdings; holding < rank->holdings + rank->head->holding_count; holding++)
            hide_name(holding->library, sizeof holding->library, program);
    }
    free(program);
}

/* The bundle's list has the replay's steps in it. */
static void settle_list(Record *record) {
    json_t *deck = json_object_get(record->manifest, "deck"),
           *given = json_object_get(record->manifest, "given");
    if (!streq(json_text_at(deck, "workload"), "replay"))
        return;
    retitle(record->manifest, "title", basename(json_text_at(deck, "calls")));
    json_object_set_new(deck, "calls", json_string(CASE_CALLS));
    for (size_t i = json_array_size(given); i > 0; i--)
        if (json_is_string(json_array_get(given, i - 1)) &&
            streq(json_string_value(json_array_get(given, i - 1)), "steps"))
            json_array_remove(given, i - 1);
}

bool inputs_settle(Record *record, const char *folder, Text *error) {
    settle_list(record);
    if (record_watch(record) && folder) {
        json_object_set(record_watch(record), "command", json_object_get(record->manifest, "command"));
        adopt_saved(record);
    } else if (record_watch(record)) {
        hide_program(record);
    }
    const bool left_out = settle_files(record, folder, error);
    rewrite_command(record->manifest);
    return left_out;
}
