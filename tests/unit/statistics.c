#include "diag/base/statistics.h"
#include "diag/study/study_rules.h"
#include "kernels/random.h"
#include "tests/unit/unit.h"

/* Against a count over every way to split nine values into four and five. */
TEST(the_rank_test_is_exact) {
    int inversions[512], splits = 0;
    double p[512];
    for (unsigned mask = 0; mask < 512; mask++) {
        double before[9], after[9];
        size_t m = 0, n = 0;
        if (__builtin_popcount(mask) != 4)
            continue;
        inversions[splits] = 0;
        for (int value = 0; value < 9; value++) {
            inversions[splits] += mask >> value & 1 ? (int)n : 0;
            *(mask >> value & 1 ? &before[m++] : &after[n++]) = value;
        }
        p[splits++] = statistics_p_higher(before, m, after, n);
    }
    for (int i = 0; i < splits; i++) {
        int as_extreme = 0;
        for (int j = 0; j < splits; j++)
            as_extreme += inversions[j] <= inversions[i];
        assert_near(p[i], (double)as_extreme / splits, 1e-12);
    }
}

/* Launches whose phases share a 10% noise of the machine, with 2% of their own. */
static json_t *point_with(int seed, int launches, double solver, double machine, const char *mpi) {
    json_t *point = json_pack("{s:s}", "label", "p");
    for (int i = 0; i < launches; i++) {
        const double common = machine * (1 + 0.1 * random_at(seed, 3 * i));
        const double a = 0.7 * solver * common * (1 + 0.02 * random_at(seed, 3 * i + 1)),
                     b = 0.3 * common * (1 + 0.02 * random_at(seed, 3 * i + 2));
        json_array_append_new(json_list_at(point, "launches"),
                              json_pack("{s:b, s:f, s:f, s:{s:s}, s:{s:{s:f}, s:{s:f}}}", "completed", true,
                                        "seconds", a + b, "gflops", mpi[0] == 's' ? 100.0 : 100 / machine,
                                        "software", "mpi", mpi, "phases", "w/solve", "seconds", a, "w/rest",
                                        "seconds", b));
    }
    return point;
}

static TimeVerdict judge(int seed, int launches, double solver, double machine, const char *mpi) {
    json_t *base = point_with(2 * seed, launches, 1, 1, "old"),
           *point = point_with(2 * seed + 1, launches, solver, machine, mpi), *findings = json_array();
    const TimeVerdict verdict = rule_time(base, point, TIME_ALPHA, findings);
    assert_int_equal(json_array_size(findings), verdict == TIME_REGRESSION);
    if (verdict == TIME_REGRESSION)
        assert_string_equal(json_text_at(json_array_get(findings, 0), "phase"), "w/solve");
    json_decref(findings);
    json_decref(point);
    json_decref(base);
    return verdict;
}

TEST(a_slower_phase_is_told_from_noise_and_from_a_slower_machine) {
    int caught = 0;
    for (int seed = 0; seed < 200; seed++) {
        assert_int_not_equal(judge(seed, 7, 1, 1, "old"), TIME_REGRESSION);
        caught += judge(seed, 7, 1.1, 1, "old") == TIME_REGRESSION;
        assert_int_equal(judge(seed, 7, 1, 1.3, "old"), TIME_SLOWER_MACHINE);
        assert_int_equal(judge(seed, 7, 1, 1.3, "slow"), TIME_REGRESSION);
        assert_int_equal(judge(seed, 3, 2, 1, "old"), TIME_UNKNOWN);
    }
    assert_true(caught >= 190);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_rank_test_is_exact),
        cmocka_unit_test(a_slower_phase_is_told_from_noise_and_from_a_slower_machine)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
