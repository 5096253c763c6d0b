#include "app/search/check/draw.h"

#include "kernels/random.h"

int64_t draw_below(Draw *draw, int64_t limit) {
    return limit > 1 ? (int64_t)(random_mix(++draw->dice) % (uint64_t)limit) : 0;
}

char draw_letter(Draw *draw, const char *letters) {
    return letters[draw_below(draw, (int64_t)strlen(letters))];
}

int64_t word_count(const char *words) {
    int64_t count = 1;
    for (; *words; words++)
        count += *words == ' ';
    return count;
}

Phrase word_at(const char *words, int64_t place) {
    for (place %= word_count(words); place > 0; place--)
        words = strchrnul(words, ' ') + 1;
    return phrase_of("%.*s", (int)strcspn(words, " "), words);
}

Phrase draw_word(Draw *draw, const char *words) {
    return word_at(words, draw_below(draw, word_count(words)));
}

void draw_line(Draw *draw, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    text_add_list(&draw->made.calls, format, arguments);
    va_end(arguments);
    text_add(&draw->made.calls, "\n");
}

void draw_free(Draw *draw) {
    text_free(&draw->made.calls);
    pairs_free(&draw->made.keys);
}
