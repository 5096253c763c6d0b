#include "app/bundle/vocabulary.h"

#include <ctype.h>

#define DIGITS "0123456789"
#define LOWER_CASE "abcdefghijklmnopqrstuvwxyz"

/* The Makefile makes both: the list without its comments, and the words of the program's string literals. */
static const char technical_words[] = {
#embed "technical_words.txt" suffix(, 0)
};
static const char own_words[] = {
#embed "own_words.txt" suffix(, 0)
};

/* The run of letters and digits at the start of `text`, in lower case. The caller frees it. */
static char *word_at(const char *text, size_t most) {
    size_t length = 0;
    while (length < most && isalnum((unsigned char)text[length]))
        length++;
    char *word = text_calloc(length + 1, 1);
    for (size_t i = 0; i < length; i++)
        word[i] = (char)tolower((unsigned char)text[i]);
    return word;
}

void vocabulary_add(json_t *set, const char *text) {
    while (*text) {
        char *word = word_at(text, SIZE_MAX);
        if (word[0])
            json_object_set_new(set, word, json_true());
        text += word[0] ? strlen(word) : 1;
        free(word);
    }
}

Vocabulary vocabulary_load(void) {
    const Vocabulary vocabulary = {json_object(), json_object(), json_object()};
    vocabulary_add(vocabulary.technical, technical_words);
    vocabulary_add(vocabulary.own, own_words);
    return vocabulary;
}

void vocabulary_free(Vocabulary *vocabulary) {
    json_decref(vocabulary->technical);
    json_decref(vocabulary->own);
    json_decref(vocabulary->private);
}

/* 8192, 64k, 1e6, 2x4, 0x7f, v4, 3rc1, 4a2 */
static bool is_number(const char *word) {
    if (starts_with(word, "0x"))
        return !word[2 + strspn(word + 2, DIGITS "abcdef")];
    word += word[0] == 'v';
    if (!isdigit((unsigned char)word[0]))
        return false;
    word += strspn(word, DIGITS);
    const int letters = (int)strspn(word, LOWER_CASE);
    char unit[8];
    snprintf(unit, sizeof unit, "%.*s", letters, word);
    return letters == 0 || (in_word_list("a b rc p e x k m g t kb mb gb kib mib gib s ms us ns h", unit) &&
                            !word[(size_t)letters + strspn(word + letters, DIGITS)]);
}

/* ib0, znver3, o2 */
static bool is_numbered_word(const Vocabulary *vocabulary, const char *word) {
    const size_t letters = strspn(word, LOWER_CASE), digits = strspn(word + letters, DIGITS);
    return !word[letters + digits] && digits <= (letters > 1 ? 2 : 1) &&
           !json_object_get(vocabulary->private, word) &&
           json_object_getn(vocabulary->technical, word, letters);
}

static bool is_routine(const char *word) {
    return word[0] == 'p' && word[1] && strchr("sdcz", word[1]) && strlen(word) <= strlen("pdgemr2d");
}

static bool allows_word(const Vocabulary *vocabulary, const char *word, bool after_dash, int allowances) {
    if ((allowances & REFUSE_NAMES) && json_object_get(vocabulary->private, word))
        return false;
    if ((allowances & ALLOW_OWN_WORDS) && (json_object_get(vocabulary->own, word) ||
                                           (is_routine(word) && !json_object_get(vocabulary->private, word))))
        return true;
    /* libmpi, -lmpi */
    const char *stem = starts_with(word, "lib") ? word + 3 : after_dash && word[0] == 'l' ? word + 1 : word;
    return is_number(word) || json_object_get(vocabulary->technical, word) ||
           json_object_get(vocabulary->technical, stem) || is_numbered_word(vocabulary, word) ||
           is_numbered_word(vocabulary, stem);
}

/* Numbers are public, but not those of an IP or hardware address. */
static bool holds_address(const char *text, size_t length, int allowances) {
    int dots = 0, colons = 0;
    for (size_t i = 0; i < length; i++) {
        if (text[i] == ':' && (++colons >= 5 || (i > 0 && text[i - 1] == ':')))
            return true;
        if (text[i] == '.' && ++dots >= 3 && !(allowances & ALLOW_VERSIONS))
            return true;
        if (text[i] != '.' && !isdigit((unsigned char)text[i]))
            dots = 0;
        if (text[i] != ':' && !isxdigit((unsigned char)text[i]))
            colons = 0;
    }
    return false;
}

bool vocabulary_allows(const Vocabulary *vocabulary, const char *text, size_t length, int allowances) {
    bool allowed = !holds_address(text, length, allowances);
    for (size_t at = 0; allowed && at < length;) {
        char *word = word_at(text + at, length - at);
        if (word[0])
            allowed = allows_word(vocabulary, word, at > 0 && text[at - 1] == '-', allowances);
        else
            allowed = strchr(" \t,.:;=+-_^*%?!#&|<>()[]{}'\"", text[at]) != nullptr;
        at += word[0] ? strlen(word) : 1;
        free(word);
    }
    return allowed;
}
