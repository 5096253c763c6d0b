/* A reduction with one of MPI's operators is checked against a table of numbers, so that a reader can do the
 * sums. They are the replay's own. A longer buffer repeats them. */
#include "app/bundle/repro/printer.h"
#include "diag/probe/phase.h"
#include "kernels/random.h"
#include "kernels/replay/reduction.h"

enum { LONGEST_TABLE = 8, PERIOD = 7 };

static const char *type_word(Number number) {
    static const char *const integers[][2] = {{"signed char", "unsigned char"},
                                              {"short", "unsigned short"},
                                              {"int", "unsigned"},
                                              {"long", "unsigned long"}};
    if (number.kind == NUMBER_REAL)
        return number.bytes == 4 ? "float" : "double";
    return integers[__builtin_ctz((unsigned)number.bytes)][number.kind == NUMBER_UNSIGNED];
}

/* Every real number is a whole one. */
static void add_number(Number number, const uint8_t *bytes, Text *text) {
    union {
        uint64_t bits;
        float single;
        double real;
    } value = {};
    memcpy(&value, bytes, (size_t)number.bytes);
    const int spare = 64 - 8 * number.bytes;
    if (number.kind == NUMBER_REAL)
        text_add(text, "%.0f", number.bytes == 4 ? value.single : value.real);
    else if (number.kind == NUMBER_UNSIGNED)
        text_add(text, "%lluU", (unsigned long long)value.bits);
    else
        text_add(text, "%lld", (long long)(value.bits << spare) >> spare);
}

/* What ranks `first` to `end` - 1 give together. */
static void add_row(const Reduction *reduction, int64_t first, int64_t end, int64_t entries, Text *text) {
    const MpiElement element = reduction->element;
    uint8_t *contents = reduction_contents(reduction, first, end, 0, entries * element_bytes(element));
    for (int64_t i = 0; i < entries; i++) {
        const uint8_t *entry = contents + i * element_bytes(element);
        text_add(text, "%s%s", i ? ", " : "{", element.second.bytes ? "{" : "");
        add_number(element.first, entry, text);
        if (element.second.bytes) {
            text_add(text, ", ");
            add_number(element.second, entry + element.first.bytes, text);
            text_add(text, "}");
        }
    }
    text_add(text, "}");
    own_free(contents);
}

static Phrase element_type(Printer *printer, MpiElement element) {
    if (!element.second.bytes)
        return phrase_of("%s", type_word(element.first));
    const Phrase name = phrase_of("Pair%d%d%d", element.first.kind, element.first.bytes, element.second.kind);
    declare(&printer->prototypes, "typedef struct { %s first; %s second; } %s;", type_word(element.first),
            type_word(element.second), name.s);
    return name;
}

/* Tables stand before main, since the answer of a non-blocking call is checked elsewhere. */
static int declare_tables(Printer *printer, const Reduction *reduction, const char *type, int64_t entries,
                          bool scans) {
    Text text = {};
    const int number = printer->judged + 1;
    text_add(&text, "static const %s given%d[][%lld] = {", type, number, (long long)entries);
    for (int64_t rank = 0; rank < reduction->ranks; rank++) {
        text_add(&text, "%s", rank ? ",\n    " : "\n    ");
        add_row(reduction, rank, rank + 1, entries, &text);
    }
    text_add(&text, "};\nstatic const %s answer%d[]%s = ", type, number,
             scans ? phrase_of("[%lld]", (long long)entries).s : "");
    for (int64_t end = scans ? 1 : reduction->ranks; end <= reduction->ranks; end++) {
        text_add(&text, "%s", !scans ? "" : end == 1 ? "{\n    " : ",\n    ");
        add_row(reduction, 0, end, entries, &text);
    }
    declare(&printer->prototypes, "%s%s;", text.data, scans ? "}" : "");
    text_free(&text);
    return number;
}

static void add_comparison(const char *call, Number number, const char *got, const char *wanted,
                           const char *member, Text *text) {
    const char *format = number.kind == NUMBER_REAL ? "%.17g" : number.kind == NUMBER_UNSIGNED ? "%lu" : "%ld";
    const char *cast = number.kind == NUMBER_REAL       ? "double"
                       : number.kind == NUMBER_UNSIGNED ? "unsigned long"
                                                        : "long";
    text_add(text,
             "    if (%s%s != %s%s)\n        FAULT(\"%s: in entry %%d, expected %s, observed %s\", i, "
             "(%s)%s%s, (%s)%s%s);\n",
             got, member, wanted, member, call, format, format, cast, wanted, member, cast, got, member);
}

/* How many entries this rank gets, and which of all is its first. */
static void add_own_part(const Call *call, const char *me, Text *count, Text *first) {
    const Side side = pattern_side(call, false);
    int64_t before = 0;
    for (int64_t i = 0; side.count_each && i < side.counts.count; before += side.counts.items[i++]) {
        text_add(count, "%s%lld", i ? ", " : "(int[]){", (long long)side.counts.items[i]);
        text_add(first, "%s%lld", i ? ", " : "(int[]){", (long long)before);
    }
    if (side.count_each) {
        text_add(count, "}[%s]", me);
        text_add(first, "}[%s] + ", me);
        return;
    }
    text_add(count, "%lld", (long long)side_count(&side, 0));
    text_add(first, "%s", "");
    if (pattern_of(call) == PATTERN_REDUCE_SCATTER)
        text_add(first, "%s * %s + ", me, count->data);
}

char *typed_reduction_check(Printer *printer, const Buffers *buffers, const char *me) {
    const Call *call = printer->call;
    const Pattern pattern = pattern_of(call);
    const Side side = pattern_side(call, false);
    const Reduction reduction = {(Operator)-call_integer(call, "op", 0), element_of(side_type(&side, 0)),
                                 random_mix(1), line_ties(printer)->members};
    int64_t all = 0;
    for (int64_t i = 0; i < (pattern == PATTERN_REDUCE_SCATTER ? reduction.ranks : 1); i++)
        all += side_count(&side, i);
    if (all == 0 || !reduction_is_checked(&reduction))
        return nullptr;
    const long long entries = all <= LONGEST_TABLE ? all : PERIOD;
    const bool scans = pattern == PATTERN_SCAN || pattern == PATTERN_EXSCAN;
    const Phrase type = element_type(printer, reduction.element);
    const int table = declare_tables(printer, &reduction, type.s, entries, scans);
    const char *received = buffer_use(printer, &buffers->received, buffers->received_bytes);
    say(printer, "memset(%s, 0, %.0f);", received, buffers->received_bytes);
    say(printer, "for (int i = 0; i < %lld; i++) ((%s *)%s)[i] = given%d[%s][i %% %lld];", (long long)all,
        type.s, pattern_is_in_place(call) ? received : buffer_use(printer, &buffers->sent, buffers->sent_bytes),
        table, me, entries);
    Text text = {}, count = {}, first = {};
    add_own_part(call, me, &count, &first);
    char *got = text_format("((%s *)%s)[i]", type.s, received);
    char *wanted = text_format("answer%d%s[%s%si%s %% %lld]", table,
                               scans ? phrase_of("[%s%s]", me, pattern == PATTERN_EXSCAN ? " - 1" : "").s : "",
                               first.length ? "(" : "", first.data, first.length ? ")" : "", entries);
    const Phrase condition = pattern == PATTERN_REDUCE
                                 ? phrase_of("%s == %lld && ", me, (long long)call_integer(call, "root", 0))
                             : pattern == PATTERN_EXSCAN ? phrase_of("%s > 0 && ", me)
                                                         : (Phrase){};
    text_add(&text, "for (int i = 0; %si < %s; i++) {\n", condition.s, count.data);
    add_comparison(call->name, reduction.element.first, got, wanted,
                   reduction.element.second.bytes ? ".first" : "", &text);
    if (reduction.element.second.bytes)
        add_comparison(call->name, reduction.element.second, got, wanted, ".second", &text);
    text_add(&text, "}");
    text_free(&count);
    text_free(&first);
    free(got);
    free(wanted);
    return text.data;
}
