#include "diag/base/numbers.h"

#include "diag/base/index.h"

void numbers_add(Numbers *numbers, int64_t value) {
    RESERVE(numbers->items, numbers->room, numbers->count + 1);
    numbers->items[numbers->count++] = value;
}

Numbers numbers_of(int64_t value) {
    Numbers numbers = {};
    numbers_add(&numbers, value);
    return numbers;
}

static int ascending(const void *left, const void *right) {
    const int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

void numbers_sort(Numbers *numbers) {
    if (numbers->count > 0)
        qsort(numbers->items, numbers->count, sizeof *numbers->items, ascending);
}

void numbers_free(Numbers *numbers) {
    free(numbers->items);
    *numbers = (Numbers){};
}

Phrase numbers_as_ranks(const Numbers *ranks) {
    Text text = {};
    text_add(&text, "rank%s ", ranks->count == 1 ? "" : "s");
    for (size_t i = 0, end; i < ranks->count; i = end) {
        if (text.length > 48) {
            text_add(&text, " and %zu more", ranks->count - i);
            break;
        }
        for (end = i + 1; end < ranks->count && ranks->items[end] == ranks->items[end - 1] + 1;)
            end++;
        text_add(&text, "%s%lld", i ? "," : "", (long long)ranks->items[i]);
        if (end > i + 1)
            text_add(&text, "-%lld", (long long)ranks->items[end - 1]);
    }
    return text_phrase(&text);
}
