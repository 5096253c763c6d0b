#include "app/bundle/public.h"

#include "diag/stack/stack.h"

Censor censor_create(const char *keep) {
    const Censor censor = {vocabulary_load(), json_object(), json_object()};
    vocabulary_add(censor.vocabulary.technical, keep ? keep : "");
    return censor;
}

void censor_free(Censor *censor) {
    vocabulary_free(&censor->vocabulary);
    json_decref(censor->stand_ins);
    json_decref(censor->disclosed);
}

void censor_disclose(Censor *censor, const char *label, const char *text) {
    char *line = text_format("%s: %s", label, text);
    if (text[0])
        json_object_set_new_nocheck(censor->disclosed, line, json_true());
    free(line);
}

static long long number_of(Censor *censor, const char *kind, const char *text, size_t length) {
    if (!json_object_get(censor->stand_ins, kind))
        json_object_set_new(censor->stand_ins, kind, json_object());
    json_t *known = json_object_get(censor->stand_ins, kind);
    if (!json_object_getn(known, text, length))
        json_object_setn_new_nocheck(known, text, length,
                                     json_integer((json_int_t)json_object_size(known) + 1));
    return json_integer_value(json_object_getn(known, text, length));
}

static bool allows(const Censor *censor, const char *text, int allowances) {
    return vocabulary_allows(&censor->vocabulary, text, strlen(text), allowances);
}

/* Applies `form` to each part between separators, and keeps those. */
static char *by_parts(Censor *censor, const char *text, const char *separators, PublicForm *form) {
    Text result = {};
    text_add(&result, "%s", "");
    while (*text) {
        const size_t length = strcspn(text, separators), gap = strspn(text + length, separators);
        char *part = text_format("%.*s", (int)length, text), *cleared = length ? form(censor, part) : nullptr;
        text_add(&result, "%s%.*s", cleared ? cleared : "", (int)gap, text + length);
        text += length + gap;
        free(cleared);
        free(part);
    }
    return result.data;
}

char *public_as_is(Censor *, const char *text) {
    return text_format("%s", text);
}

char *public_host(Censor *censor, const char *text) {
    if (censor->keep_hosts)
        return public_as_is(censor, text);
    return text_format("host%lld", number_of(censor, "host", text, strlen(text)));
}

/* Whether every part between slashes is public. */
static bool allows_parts(const Censor *censor, const char *text, size_t length) {
    for (size_t at = 0; at < length;) {
        const char *slash = memchr(text + at, '/', length - at);
        const size_t part = slash ? (size_t)(slash - text) - at : length - at;
        if (!vocabulary_allows(&censor->vocabulary, text + at, part, ALLOW_VERSIONS | REFUSE_NAMES))
            return false;
        at += part + 1;
    }
    return true;
}

char *public_library(Censor *censor, const char *name) {
    if (allows(censor, name, ALLOW_VERSIONS))
        return public_as_is(censor, name);
    return text_format("library%lld.so", number_of(censor, "library", name, strlen(name)));
}

char *public_path(Censor *censor, const char *text) {
    static const char *const system_folders[] = {"/usr/", "/lib/", "/lib64/", "/opt/", "/etc/", nullptr};
    const char *name = basename(text);
    const bool is_library = strstr(name, ".so") != nullptr;
    const size_t folder = is_library ? (size_t)(name - text) : strlen(text);
    char *library = is_library ? public_library(censor, name) : nullptr, *path;
    if (folder == 0 || in_word_list("/usr /etc", text) ||
        (stack_starts_with_any(text, system_folders) && allows_parts(censor, text, folder)))
        path = text_format("%.*s%s", (int)folder, text, library ? library : "");
    else
        path = text_format("/path%lld%s%s", number_of(censor, "path", text, folder - is_library),
                           library ? "/" : "", library ? library : "");
    free(library);
    return path;
}

char *public_paths(Censor *censor, const char *text) {
    return by_parts(censor, text, ":", public_path);
}

static char *public_module(Censor *censor, const char *text) {
    if (text[0] != '/' && allows_parts(censor, text, strlen(text)))
        return public_as_is(censor, text);
    return text_format("module%lld", number_of(censor, "module", text, strlen(text)));
}

char *public_modules(Censor *censor, const char *text) {
    return by_parts(censor, text, ":", public_module);
}

static char *public_name_part(Censor *censor, const char *text) {
    if (allows(censor, text, 0))
        return public_as_is(censor, text);
    return text_format("word%lld", number_of(censor, "word", text, strlen(text)));
}

char *public_name(Censor *censor, const char *text) {
    return by_parts(censor, text, "_", public_name_part);
}

char *public_value(Censor *censor, const char *text) {
    if (streq(text, WITHHELD) || allows(censor, text, 0))
        return public_as_is(censor, text);
    return text_format(WITHHELD_START " %lld]", number_of(censor, "value", text, strlen(text)));
}

/* A word may be an option with a path, such as -L/opt/lib or '--prefix=/usr', or end a clause. */
static char *public_word(Censor *censor, const char *word, int allowances) {
    if (allows(censor, word, allowances))
        return public_as_is(censor, word);
    const size_t option = strcspn(word, "/");
    size_t end = strlen(word);
    while (end > option && strchr("'\",;)", word[end - 1]))
        end--;
    const bool starts_path =
        option == 0 || strchr("=,:'\"(", word[option - 1]) || (word[0] == '-' && option == 2);
    if (!word[option] || !starts_path ||
        !((word[0] == '-' && option == 2) || vocabulary_allows(&censor->vocabulary, word, option, allowances)))
        return text_format("[...]");
    char *path = text_format("%.*s", (int)(end - option), word + option), *cleared = public_path(censor, path);
    char *whole = text_format("%.*s%s%s", (int)option, word, cleared, word + end);
    free(cleared);
    free(path);
    return whole;
}

static char *public_version_word(Censor *censor, const char *word) {
    return public_word(censor, word, ALLOW_VERSIONS);
}

char *public_versions(Censor *censor, const char *text) {
    return by_parts(censor, text, " \t\n", public_version_word);
}

static char *public_message_word(Censor *censor, const char *word) {
    if (streq(word, "GFLOP/s"))
        return public_as_is(censor, word);
    return public_word(censor, word, ALLOW_OWN_WORDS | (strstr(word, ".so.") ? ALLOW_VERSIONS : 0));
}

char *public_message(Censor *censor, const char *text) {
    return by_parts(censor, text, " \t\n", public_message_word);
}

/* symbol+offset (file). A public library's symbols are public. */
static char *public_frame(Censor *censor, const char *frame) {
    const char *offset = strchr(frame, '+'), *file = offset ? strstr(offset, " (") : nullptr;
    if (censor->keep_program)
        return public_as_is(censor, frame);
    if (!file)
        return text_format("[...]");
    char *name = text_format("%.*s", (int)strlen(file + 2) - 1, file + 2),
         *cleared = public_library(censor, name);
    const bool named = streq(name, cleared) ||
                       vocabulary_allows(&censor->vocabulary, frame, (size_t)(offset - frame), ALLOW_OWN_WORDS);
    const char *start = named ? frame : offset;
    char *result = text_format("%.*s (%s)", (int)(file - start), start, cleared);
    free(cleared);
    free(name);
    return result;
}

char *public_frames(Censor *censor, const char *text) {
    return by_parts(censor, text, "\n", public_frame);
}

char *public_argument(Censor *censor, const char *text) {
    const char *name = basename(text);
    if (name == text)
        return public_as_is(censor, text);
    return text_format("/path%lld/%s", number_of(censor, "path", text, (size_t)(name - text) - 1), name);
}
