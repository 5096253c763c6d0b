#include "kernels/list/values.h"

#include "diag/base/numbers.h"
#include "diag/calls/names.h"
#include "kernels/failure.h"

#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <strings.h>

enum { LONGEST_ARRAY = 1 << 24 };

Value value_of(int64_t first, int64_t item_count) {
    const Value value = {text_calloc((size_t)item_count + 1, sizeof(int64_t)), item_count};
    value.items[0] = first;
    return value;
}

static int refuse(const Written *written, const char *word, const char *expected) {
    return lines_fail(written->place, "%s is '%.40s': expected %s", written->name, word ? word : "", expected);
}

static int parse_integer(const Written *written, const char *word, int64_t least, int64_t most,
                         int64_t *value) {
    if (lines_integer(word, value) && *value >= least && *value <= most)
        return 0;
    return lines_fail(written->place, "%s is '%.40s': expected a whole number from %lld to %lld", written->name,
                      word ? word : "", (long long)least, (long long)most);
}

int value_parse_pair(const Written *written, int64_t least, int64_t *pair) {
    char *rest = written->value;
    const char *first = strsep(&rest, "xX,");
    return parse_integer(written, first, least, INT_MAX, pair) ||
           parse_integer(written, rest ? rest : first, least, INT_MAX, pair + 1);
}

int value_parse_handle(const Written *written, HandleKind kind, bool makes, int64_t *number) {
    static const char *const other_comms[] = {"MPI_COMM_NULL", "MPI_COMM_WORLD", "MPI_COMM_SELF"};
    char *name = written->value;
    Index *names = &written->list->handles[kind];
    int predefined = names_find(&handle_names[kind].predefined, name);
    if (predefined < 0 && kind == HANDLE_COMM)
        predefined = names_find(&(Names){other_comms, 3}, name);
    *number = strcasecmp(name, "unknown") == 0 ? LOGGED_UNKNOWN : -predefined;
    if (*number <= 0)
        return 0;
    for (char *c = name; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    if (makes &&
        (!isalpha((unsigned char)name[0]) || name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_")]))
        return lines_fail(written->place, "'%.40s' is no name: use letters, digits and underscores", name);
    const size_t known = names->count;
    *number = index_add(names, name, strlen(name)) + 1;
    if (!makes && names->count > known)
        return lines_fail(written->place, "%s is '%.40s', and no line before makes a %s of that name",
                          written->name, name, handle_names[kind].noun);
    return 0;
}

/* 7, 7*12 or 0..56:8 */
static int parse_run(const Written *written, char *word, int64_t least, int64_t most, Numbers *items) {
    char *range = strstr(word, ".."), *times = strchr(word, '*');
    int64_t first, last, step = 1, count = 1;
    if (range || times)
        *(range ? range : times) = '\0';
    TRY(parse_integer(written, word, least, most, &first));
    if (range) {
        char *rest = range + 2;
        TRY(parse_integer(written, strsep(&rest, ":"), least, most, &last) ||
            (rest && parse_integer(written, rest, -most, most, &step)));
        if (step == 0 || (last - first) % step != 0 || (last - first) / step < 0)
            return lines_fail(written->place, "in %s, steps of %lld do not lead from %lld to %lld",
                              written->name, (long long)step, (long long)first, (long long)last);
        count = (last - first) / step + 1;
    } else if (times) {
        step = 0;
        TRY(parse_integer(written, times + 1, 1, LONGEST_ARRAY, &count));
    }
    if (count + (int64_t)items->count > LONGEST_ARRAY)
        return lines_fail(written->place, "%s has more than %d entries", written->name, LONGEST_ARRAY);
    for (int64_t i = 0; i < count; i++)
        numbers_add(items, first + i * step);
    return 0;
}

static int parse_item(const Written *written, const Argument *argument, char *word, Numbers *items) {
    const int64_t far = INT64_C(1) << 56;
    int64_t number;
    if (argument->kind == ARG_ADDRESSES)
        return parse_run(written, word, -far, far, items);
    if (argument->kind == ARG_INTEGERS || argument->kind == ARG_COUNTS || argument->kind == ARG_GRID_MAP)
        return parse_run(written, word, argument->kind == ARG_INTEGERS ? INT_MIN : 0, INT_MAX, items);
    const Written item = {written->list, written->place, written->name, word};
    TRY(value_parse_handle(&item, argument->kind == ARG_DATATYPES ? HANDLE_TYPE : HANDLE_REQUEST, false,
                           &number));
    numbers_add(items, number);
    return 0;
}

static int parse_array(const Written *written, const Argument *argument, Value *value) {
    Numbers items = {};
    int status = 0;
    for (char *rest = written->value[0] ? written->value : nullptr; rest && !status;)
        status = parse_item(written, argument, strsep(&rest, ","), &items);
    *value = items.count ? (Value){items.items, (int64_t)items.count} : value_of(0, 0);
    return status;
}

static int parse_constant(const Written *written, ConstantFamily family, int64_t *value) {
#define FAMILY_OF(family, name) family,
    static const ConstantFamily families[] = {NAMED_INTEGERS(FAMILY_OF)};
    for (size_t k = 0; k < integer_names.count; k++)
        if (families[k] == family && strcasecmp(integer_names.names[k], written->value) == 0) {
            *value = NAMED_BASE - (int64_t)k;
            return 0;
        }
    if (family > FAMILY_SPLIT)
        return refuse(written, written->value, "one of MPI's names for it");
    return parse_integer(written, written->value, 0, INT_MAX, value);
}

static int parse_assertion(const Written *written, int64_t *bits) {
    for (char *rest = streq(written->value, "0") ? nullptr : written->value; rest;) {
        const char *word = strsep(&rest, ",");
        const int bit = names_find(&assertion_names, word);
        if (bit < 0)
            return refuse(written, word, "0, or modes such as MPI_MODE_NOCHECK");
        *bits |= 1 << bit;
    }
    return 0;
}

/* Programs pass anything for a bound that the routine does not read. */
static int parse_reals(const Written *written, Value value) {
    char *rest = written->value;
    for (int64_t i = 0; i < value.count && rest; i++) {
        const char *word = strsep(&rest, ",");
        double real = in_word_list("inf -inf", word) ? strtod(word, nullptr) : NAN;
        if (isnan(real) && !lines_real(word, &real))
            return refuse(written, word, "a number");
        value.items[i] = real_logged(real);
    }
    return rest && refuse(written, rest, "no further number");
}

int value_parse(const Written *written, const Argument *argument, Value *value) {
    const char *word = written->value;
    if (argument_is_array(argument))
        return parse_array(written, argument, value);
    *value = value_of(0, argument->kind == ARG_SCALAR ? 2 : 1);
    switch (argument->kind) {
    case ARG_INTEGER:
    case ARG_RESULT:
    case ARG_COUNT:
        return parse_integer(written, word, argument->kind == ARG_COUNT ? 0 : INT_MIN, INT_MAX, value->items);
    case ARG_ADDRESS_SIZED:
        return parse_integer(written, word, -(INT64_C(1) << 56), INT64_C(1) << 56, value->items);
    case ARG_CONSTANT:
        return parse_constant(written, argument->detail, value->items);
    case ARG_ASSERTION:
        return parse_assertion(written, value->items);
    case ARG_LETTER:
        value->items[0] = word[0] == '_' ? ' ' : toupper((unsigned char)word[0]);
        return (!word[0] || word[1]) && refuse(written, word, "one letter");
    case ARG_REAL:
    case ARG_SCALAR:
        return parse_reals(written, *value);
    case ARG_BUFFER:
        value->items[0] = BUFFER_IN_PLACE;
        return strcasecmp(word, "MPI_IN_PLACE") != 0 &&
               refuse(written, word, "MPI_IN_PLACE, as a replay makes its own buffers");
    case ARG_HANDLE:
    case ARG_POINTED_HANDLE:
    case ARG_FREED_HANDLE:
        return value_parse_handle(written, argument->detail, false, value->items);
    case ARG_WORKSPACE_SIZE:
        value->items[0] = SIZE_QUERIED;
        return strcasecmp(word, "queried") != 0 && parse_integer(written, word, -1, INT_MAX, value->items);
    default:
        return lines_fail(written->place, "%s takes no value in a list: the replay makes it", written->name);
    }
}
