#include "diag/probe/growth.h"
#include "kernels/random.h"
#include "tests/unit/unit.h"

typedef double Shape(double step, double steps);

static double steady(double step, double) {
    return 16384 * step;
}

static double stairs(double step, double steps) {
    return 16384 * floor(step / ceil(steps / 20)) * ceil(steps / 20);
}

static double late(double step, double steps) {
    return 16384 * fmax(step - 0.45 * steps, 0);
}

static double with_jump(double step, double steps) {
    return 16384 * step + (step > 0.6 * steps ? 5e7 : 0);
}

static double flat(double step, double steps) {
    return 0 * step * steps;
}

static double plateau(double step, double steps) {
    return 16384 * fmin(step, 0.7 * steps);
}

static double warm_up(double step, double steps) {
    return 1e7 * (1 - exp(-5 * step / steps));
}

static double one_jump(double step, double steps) {
    return step > 0.6 * steps ? 5e7 : 0;
}

static double after_most_of_the_run(double step, double steps) {
    return 16384 * fmax(step - 0.6 * steps, 0);
}

/* The shape, `scale` times as large, with buffers in flight on top: every few samples hold up to `noise` bytes
 * more. */
static Series series_of(Shape *shape, double scale, int steps, double noise, int seed) {
    Series series = {.count = steps};
    for (int i = 0; i < steps; i++) {
        series.progress[i] = i + 1;
        series.amount[i] = scale * shape(i + 1, steps) + noise * fmax(4 * random_at(seed, i) - 1, 0);
    }
    return series;
}

static Growth judge(Shape *shape, int steps, double noise, int seed) {
    const Series series = series_of(shape, 1, steps, noise, seed);
    return growth_steady(&series, 32768, GROWTH_UNEVEN_FACTOR * 32768);
}

TEST(leaks_are_sized_within_a_tenth) {
    Shape *const shapes[] = {steady, stairs, late, with_jump};
    for (int seed = 0; seed < 400; seed++) {
        const Growth growth = judge(shapes[seed % 4], 100 + seed % 27, 20000, seed);
        assert_int_equal(growth.shape, GROWTH_STEADY);
        assert_near(growth.rate, 16384, seed % 4 == 1 ? 2500 : 1638);
    }
    assert_near(judge(after_most_of_the_run, 100, 0, 0).rate, 16384, 1);
    assert_int_equal(judge(steady, GROWTH_LEAST_SAMPLES, 0, 0).shape, GROWTH_STEADY);
    assert_int_equal(judge(steady, GROWTH_LEAST_SAMPLES - 1, 0, 0).shape, GROWTH_NONE);
}

TEST(warm_up_plateaus_jumps_and_noise_are_no_leaks) {
    Shape *const shapes[] = {flat, plateau, warm_up, one_jump};
    for (int seed = 0; seed < 4000; seed++) {
        const int steps = 20 + seed / 4 % 107;
        const Series large = series_of(shapes[seed % 4], 1000, steps, 1e7, seed);
        assert_int_equal(judge(shapes[seed % 4], steps, seed % 4 ? 20000 : 1e7, seed).shape, GROWTH_NONE);
        assert_true(growth_large(&large, 16 << 20, 4).shape < GROWTH_BURSTS);
    }
}

/* Rises of random size at random steps, none of them in the first quarter. */
TEST(a_large_rise_in_the_second_half_is_never_passed_over) {
    for (int seed = 0; seed < 4000; seed++) {
        Series series = {.count = 8 + seed % 120};
        const int late_step = series.count / 2 + 1 + seed / 120 % (series.count / 2 - 2);
        for (int i = 1; i < series.count; i++) {
            const bool rises = i > series.count / 4 && random_at(seed, i) > 0.4 - seed % 5 * 0.1;
            series.progress[i] = i;
            series.amount[i] =
                series.amount[i - 1] + (i == late_step ? 1e9 : rises * 1e8 * fabs(random_at(seed, -i)));
        }
        assert_int_not_equal(growth_large(&series, 16 << 20, 4).shape, GROWTH_NONE);
    }
}

TEST(a_final_free_is_cut_off) {
    Series series = series_of(steady, 1, 60, 0, 0);
    assert_int_equal(growth_before_release(&series), 60);
    series.amount[58] = series.amount[59] = 0;
    assert_int_equal(growth_before_release(&series), 58);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(leaks_are_sized_within_a_tenth),
                                       cmocka_unit_test(warm_up_plateaus_jumps_and_noise_are_no_leaks),
                                       cmocka_unit_test(a_large_rise_in_the_second_half_is_never_passed_over),
                                       cmocka_unit_test(a_final_free_is_cut_off)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
