/* Lists of calls, changed at random: each is taken or refused as bad input with its place, and none crashes. */
#include "kernels/failure.h"
#include "kernels/list/rehearsal.h"
#include "kernels/random.h"
#include "tests/unit/unit.h"

static uint64_t draws;

static size_t below(size_t limit) {
    return (size_t)(random_mix(++draws) % limit);
}

static char *read_list(const char *path) {
    Lines lines;
    Text text = {};
    assert_int_equal(lines_open(&lines, path), 0);
    while (lines_next(&lines))
        text_add(&text, "%s\n", lines.line);
    lines_close(&lines);
    return text.data;
}

/* A value is replaced, a stretch is cut out, or a byte is changed. */
static char *changed(const char *text) {
    static const char *const values[] = {
        "0", "1",   "2",        "-1",   "3",        "2147483647",    "99999999999",
        "",  "1,1", "0*100000", "0..9", "world",    "self",          "MPI_INT",
        "r", "g",   "column",   "all",  "MPI_ROOT", "MPI_PROC_NULL", "MPI_COMM_NULL"};
    const char *at = text + below(strlen(text)), *equals = strchr(at, '=');
    const size_t kind = below(4);
    if (kind < 2 && equals)
        return text_format("%.*s%s%s", (int)(equals + 1 - text), text,
                           values[below(sizeof values / sizeof *values)],
                           equals + 1 + strcspn(equals + 1, " \n"));
    if (kind == 2)
        return text_format("%.*s%s", (int)(at - text), text, at + strnlen(at, below(60)));
    return text_format("%.*s%c%s", (int)(at - text), text, (char)(1 + below(127)), at + 1);
}

static bool is_taken(const char *text) {
    List list;
    failure_clear();
    const int status =
        list_parse(text, "changed", LIST_EVERY_RANK, &list) || list_rehearse(&list, list.count, false);
    list_free(&list);
    if (status) {
        assert_string_equal(failure.id, BAD_INPUT);
        assert_true(starts_with(failure.message, "changed:"));
    }
    return status == 0;
}

static void try_changes(const char *path) {
    const char *trials = getenv("TRIALS");
    char *text = read_list(path);
    int counts[2] = {};
    for (long trial = trials ? strtol(trials, nullptr, 10) : 500; trial > 0; trial--) {
        char *other = changed(text);
        counts[is_taken(other)]++;
        free(other);
    }
    assert_true(is_taken(text));
    assert_true(counts[false] > counts[true] && counts[true] > 0);
    free(text);
}

TEST(changed_lists_are_taken_or_refused) {
    try_changes("tests/lists/mpi.calls");
    try_changes("tests/lists/library.calls");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(changed_lists_are_taken_or_refused)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
