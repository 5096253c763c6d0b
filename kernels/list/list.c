#include "kernels/list/list.h"

#include "diag/base/numbers.h"
#include "kernels/failure.h"

#include <ctype.h>
#include <strings.h>

enum { MOST_RANKS = 10000000 };

typedef struct {
    List *list;
    int64_t rank;
    Lines place;
    uint32_t open[LIST_DEPTH];
    int depth;
} Parser;

static void add_line(Parser *parser, ListLine line) {
    List *list = parser->list;
    line.number = parser->place.number;
    RESERVE(list->lines, list->room, list->count + 1);
    list->lines[list->count++] = line;
}

static int parse_count(Parser *parser, const char *keyword, char *rest, int64_t most, int64_t *count) {
    const char *word = lines_word(&rest);
    if (!lines_integer(word, count) || *count < 1 || *count > most || lines_word(&rest))
        return lines_fail(&parser->place, "%s takes one number, from 1 to %lld, and got '%.40s'", keyword,
                          (long long)most, word ? word : "");
    return 0;
}

static int parse_repeat(Parser *parser, char *rest) {
    int64_t repeats;
    TRY(parse_count(parser, "repeat", rest, INT64_C(1) << 40, &repeats));
    if (parser->depth == LIST_DEPTH)
        return lines_fail(&parser->place, "loops are nested more than %d deep", LIST_DEPTH);
    parser->open[parser->depth++] = (uint32_t)parser->list->count;
    add_line(parser, (ListLine){LINE_REPEAT, .repeats = repeats});
    return 0;
}

static int parse_end(Parser *parser) {
    List *list = parser->list;
    if (parser->depth == 0)
        return lines_fail(&parser->place, "this end has no repeat");
    const uint32_t start = parser->open[--parser->depth];
    if (start + 1 == list->count && parser->depth > 0) { /* an inner loop with nothing in it for this rank */
        list->count--;
        return 0;
    }
    list->lines[start].partner = (uint32_t)list->count;
    add_line(parser, (ListLine){LINE_END, .partner = start});
    return 0;
}

/* 0,2-5 */
static int parse_ranks(Parser *parser, char *text, Numbers *runs) {
    for (char *item; (item = strsep(&text, ","));) {
        const char *low = lines_trim(strsep(&item, "-"));
        int64_t first, last;
        if (!lines_integer(low, &first) || !lines_integer(item ? lines_trim(item) : low, &last) || last < first)
            return lines_fail(&parser->place, "expected ranks before the colon, such as 0 or 0,2-5");
        if (last >= parser->list->ranks)
            return lines_fail(&parser->place, "there is no rank %lld: the list has %s", (long long)last,
                              text_count((double)parser->list->ranks, "rank").s);
        numbers_add(runs, first);
        numbers_add(runs, last);
    }
    return 0;
}

static int parse_call_line(Parser *parser, char *text) {
    List *list = parser->list;
    Numbers runs = {};
    const int status = isdigit((unsigned char)text[0]) ? parse_ranks(parser, strsep(&text, ":"), &runs) : 0;
    ListLine line = {LINE_CALL, .ranks = index_add(&list->rank_sets, runs.count ? runs.items : (void *)"",
                                                   runs.count * sizeof *runs.items)};
    numbers_free(&runs);
    TRY(status);
    if (!text || !(text = lines_trim(text))[0])
        return lines_fail(&parser->place, "expected a colon and a call after the ranks");
    if (parser->rank != LIST_EVERY_RANK && !list_names_rank(list, &line, parser->rank))
        return 0;
    const size_t known = list->call_texts.count;
    line.call = index_add(&list->call_texts, text, strlen(text));
    add_line(parser, line);
    if (line.call < known)
        return 0;
    RESERVE(list->calls, list->call_room, known + 1); // NOLINT(bugprone-sizeof-expression)
    list->calls[known] = text_calloc(1, sizeof(ListCall));
    list->calls[known]->call.id = line.call;
    return list_parse_call(list, text, &parser->place, list->calls[known]);
}

static char *after_keyword(char *line, const char *keyword) {
    const size_t length = strlen(keyword);
    char *rest = line + length;
    return strncasecmp(line, keyword, length) == 0 && strchr(" \t", *rest) && rest[strspn(rest, " \t")] != '='
               ? rest
               : nullptr;
}

static int parse_line(Parser *parser, char *line) {
    char *ranks = after_keyword(line, "ranks"), *repeat = after_keyword(line, "repeat");
    if (!ranks != (parser->list->ranks > 0))
        return lines_fail(&parser->place,
                          "a list says once, on its first line, how many ranks it has: ranks 4");
    if (ranks)
        return parse_count(parser, "ranks", ranks, MOST_RANKS, &parser->list->ranks);
    if (repeat)
        return parse_repeat(parser, repeat);
    return strcasecmp(line, "end") == 0 ? parse_end(parser) : parse_call_line(parser, line);
}

int list_parse(const char *text, const char *path, int64_t rank, List *list) {
    *list = (List){path};
    Parser parser = {list, rank, {.path = path}};
    char *line = nullptr;
    size_t room = 0;
    int status = 0;
    for (const char *end; *text && !status; text = end + (*end != '\0')) {
        end = strchrnul(text, '\n');
        const char *comment = memchr(text, '#', (size_t)(end - text));
        const size_t length = (size_t)((comment ? comment : end) - text);
        RESERVE(line, room, length + 1);
        *(char *)mempcpy(line, text, length) = '\0';
        char *trimmed = lines_trim(line);
        parser.place.number++;
        status = trimmed[0] && parse_line(&parser, trimmed);
    }
    free(line);
    TRY(status);
    if (parser.depth > 0)
        return lines_fail(LINES_AT(&parser.place, list->lines[parser.open[parser.depth - 1]].number),
                          "this repeat has no end");
    return list->ranks == 0 && lines_fail(LINES_AT(&parser.place, 1), "the list is empty");
}

void list_free(List *list) {
    for (size_t i = 0; i < list->call_texts.count; i++)
        list_free_call(list->calls[i]);
    free(list->calls);
    free(list->lines);
    index_free(&list->call_texts);
    index_free(&list->rank_sets);
    for (int kind = 0; kind < HANDLE_KINDS; kind++)
        index_free(&list->handles[kind]);
}

const ListLine *list_next(const List *list, Cursor *cursor) {
    while (cursor->next < list->count) {
        const ListLine *line = &list->lines[cursor->next++];
        if (line->kind == LINE_CALL)
            return line;
        if (line->kind == LINE_REPEAT) {
            cursor->left[cursor->depth++] = line->repeats;
            continue;
        }
        const bool outermost = cursor->depth == 1;
        if (--cursor->left[cursor->depth - 1] > 0)
            cursor->next = line->partner + 1;
        else
            cursor->depth--;
        if (outermost)
            return line;
    }
    return nullptr;
}

double *list_frequencies(const List *list) {
    double *frequencies = text_calloc(list->count + 1, sizeof *frequencies), times[LIST_DEPTH + 1] = {1};
    int depth = 0;
    for (size_t i = 0; i < list->count; i++) {
        depth -= list->lines[i].kind == LINE_END;
        frequencies[i] = times[depth];
        if (list->lines[i].kind == LINE_REPEAT)
            times[++depth] = frequencies[i] * (double)list->lines[i].repeats;
    }
    return frequencies;
}

size_t list_main_loop(const List *list) {
    double *frequencies = list_frequencies(list), all = 0, most = 0;
    size_t best = list->count;
    for (size_t start = 0, end; start < list->count; start = end + 1) {
        const bool is_loop = list->lines[start].kind == LINE_REPEAT;
        double calls = 0;
        end = is_loop ? list->lines[start].partner : start;
        for (size_t i = start; i <= end; i++)
            calls += list->lines[i].kind == LINE_CALL ? frequencies[i] : 0;
        all += calls;
        if (is_loop && calls > most) {
            most = calls;
            best = start;
        }
    }
    free(frequencies);
    return 2 * most >= all ? best : list->count;
}
