#include "app/search/remedies.h"

#include "app/deck/case_words.h"
#include "app/deck/shipped.h"
#include "diag/base/index.h"
#include "diag/stack/stack.h"
#include "kernels/failure.h"
#include "kernels/input/lines.h"

#include <glob.h>

char *settings_text(const Pairs *settings) {
    Text text = {};
    text_add(&text, "%s", "");
    PAIRS_EACH (settings, setting) {
        text_add(&text, "%s%s=", text.length ? " " : "", setting->name);
        case_add_quoted(&text, setting->value);
    }
    return text.data;
}

bool settings_parse(char *words, Pairs *settings) {
    for (char *word; (word = lines_word(&words));) {
        const size_t length = strspn(word, VARIABLE_CHARACTERS);
        if (length == 0 || word[length] != '=')
            return false;
        word[length] = '\0';
        pairs_set(settings, "", word, "%s", word + length + 1);
    }
    return true;
}

/* KIND CALLS NAME=VALUE ... NAME=ONE|ANOTHER */
static int read_line(const Lines *lines, char *rest, Remedies *remedies) {
    const char *kind = lines_word(&rest), *calls = lines_word(&rest);
    Pairs settings = {};
    const bool sound = calls && settings_parse(rest, &settings) && settings.count > 0;
    const Pair *last = sound ? &settings.items[settings.count - 1] : nullptr;
    char *choices = last ? last->value : nullptr;
    while (choices) {
        RESERVE(remedies->items, remedies->room, remedies->count + 1);
        Remedy *remedy = &remedies->items[remedies->count++];
        *remedy = (Remedy){phrase_of("%s", kind), text_format("%s", calls), pairs_copy(&settings)};
        pairs_set(&remedy->settings, "", last->name, "%s", strsep(&choices, "|"));
    }
    pairs_free(&settings);
    return !sound && lines_fail(lines, "expected a kind, the calls that it bears on, and then NAME=VALUE");
}

static bool names_library(const char *stack, char *libraries) {
    while (libraries)
        if (strcasestr(stack, lines_trim(strsep(&libraries, ","))))
            return true;
    return false;
}

/* The first line is "library: NAME, OTHER NAME". */
static int read_file(const char *path, const char *stack, Remedies *remedies) {
    Lines lines;
    int status = lines_open(&lines, path);
    for (bool first = true; !status && lines_next_filled(&lines);) {
        char *line = lines_trim(lines.line);
        if (line[0] == '#')
            continue;
        if (first && strncasecmp(line, "library:", strlen("library:")) != 0)
            status = lines_fail(&lines, "expected the library's name first, as in library: Open MPI");
        else if (first && !names_library(stack, strchr(line, ':') + 1))
            break;
        else if (!first)
            status = read_line(&lines, line, remedies);
        first = false;
    }
    lines_close(&lines);
    return failure.id[0] != '\0';
}

int remedies_read(const char *stack, Remedies *remedies) {
    char *folder = shipped_path("settings"), *pattern = text_format("%s/*.settings", folder);
    glob_t files = {};
    int status = glob(pattern, GLOB_NOESCAPE, nullptr, &files) != 0 &&
                 failure_set(BAD_INPUT, nullptr, "%s is missing: use make install", folder);
    for (size_t i = 0; i < files.gl_pathc && !status; i++)
        status = read_file(files.gl_pathv[i], stack, remedies);
    globfree(&files);
    free(pattern);
    free(folder);
    return status;
}

void remedies_free(Remedies *remedies) {
    for (size_t i = 0; i < remedies->count; i++) {
        free(remedies->items[i].calls);
        pairs_free(&remedies->items[i].settings);
    }
    free(remedies->items);
}
