#include "diag/probe/growth.h"
#include "kernels/random.h"
#include "tests/unit/unit.h"

typedef double Shape(double step, double steps);

static double steady(double step, double steps) {
    (void)steps;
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

/* The shape with buffers in flight on top: every few samples hold up to `noise` bytes more. */
static Growth judge(Shape *shape, int steps, double noise, int seed) {
    StepSample samples[LOG_SAMPLES] = {{0}};
    for (int i = 0; i < steps; i++) {
        samples[i].step = i + 1;
        samples[i].use[USE_HEAP] = (int64_t)(shape(i + 1, steps) + noise * fmax(4 * random_at(seed, i) - 1, 0));
    }
    return growth_estimate(samples, steps, 32768);
}

TEST(leaks_are_sized_within_a_tenth) {
    Shape *const shapes[] = {steady, stairs, late, with_jump};
    for (int seed = 0; seed < 400; seed++) {
        const Growth growth = judge(shapes[seed % 4], 100 + seed % 27, 20000, seed);
        assert_true(growth.steady);
        assert_near(growth.bytes_per_step, 16384, seed % 4 == 1 ? 2500 : 1638);
    }
    assert_true(judge(steady, GROWTH_LEAST_SAMPLES, 0, 0).steady);
    assert_false(judge(steady, GROWTH_LEAST_SAMPLES - 1, 0, 0).steady);
}

TEST(warm_up_plateaus_jumps_and_noise_are_no_leaks) {
    Shape *const shapes[] = {flat, plateau, warm_up, one_jump};
    for (int seed = 0; seed < 4000; seed++)
        assert_false(judge(shapes[seed % 4], 20 + seed / 4 % 107, seed % 4 ? 20000 : 1e7, seed).steady);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(leaks_are_sized_within_a_tenth),
                                       cmocka_unit_test(warm_up_plateaus_jumps_and_noise_are_no_leaks)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
