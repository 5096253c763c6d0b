#include "diag/probe/phase.h"
#include "kernels/density.h"
#include "kernels/mixer.h"
#include "kernels/model/overlap.h"
#include "tests/unit/unit.h"

TEST(orbitals_on_one_atom_are_orthonormal) {
    static ShellPair pair;
    double block[MOST_ORBITALS][MOST_ORBITALS];
    for (int e = 0; e < ELEMENT_COUNT; e++)
        for (int s = 0; s < elements[e].shell_count; s++)
            for (int t = 0; t < elements[e].shell_count; t++) {
                overlap_prepare(&pair, e, s, e, t);
                assert_true(overlap_block(&pair, (double[3]){0, 0, 0}, block));
                for (int i = 0; i <= 2 * pair.l[0]; i++)
                    for (int j = 0; j <= 2 * pair.l[1]; j++)
                        assert_near(block[i][j], s == t && i == j, 1e-8);
            }
}

TEST(generated_systems_have_exactly_the_order_asked_for) {
    for (int n = 1; n <= 300; n++) {
        Geometry geometry = geometry_generate(n, 1);
        const BasisSize made = geometry_size(&geometry), foreseen = geometry_generated_size(n);
        assert_int_equal(made.orbitals, n);
        assert_memory_equal(&made, &foreseen, sizeof made);
        own_free(geometry.atoms);
    }
}

TEST(shares_and_indices_cover_every_row_once) {
    for (int n = 1; n < 40; n++)
        for (int block = 1; block < 12; block++)
            for (int places = 1; places < 6; places++) {
                uint64_t seen = 0;
                for (int place = 0; place < places; place++)
                    for (int64_t i = 0; i < grid_share(n, block, place, places); i++)
                        seen += UINT64_C(1) << matrix_global(i, block, place, places);
                assert_true(seen == (UINT64_C(1) << n) - 1);
            }
    assert_int_equal(grid_default_rows(960), 30);
    assert_int_equal(grid_default_rows(7), 1);
}

TEST(occupations_hold_the_electrons) {
    const double levels[] = {-1, -0.5, -0.5, 0.3};
    double f[4];
    for (int electrons = 1; electrons <= 8; electrons++)
        for (int k = 0; k < 3; k++) {
            density_occupy(levels, 4, electrons, k * k * 0.01, f);
            assert_near(f[0] + f[1] + f[2] + f[3], electrons, 1e-13);
        }
    const Filling half = density_occupy(levels, 4, 4, 1e-3, f);
    assert_near(f[1], 1, 1e-12);
    assert_near(half.smearing, -4e-3 * log(2), 1e-14);
    assert_int_equal(half.occupied, 3);
}

TEST(the_mixer_solves_a_linear_problem_that_plain_mixing_cannot) {
    Mixer mixer = mixer_create(3);
    double x[3] = {0, 0, 0};
    for (int step = 0; step < 20; step++)
        mixer_next(&mixer, x, (double[3]){1 - 9 * x[0], 2 - 3 * x[1], 2 - 3 * x[2]});
    assert_near(x[0], 0.1, 1e-12);
    assert_near(x[2], 0.5, 1e-12);
    mixer_free(&mixer);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(orbitals_on_one_atom_are_orthonormal),
        cmocka_unit_test(generated_systems_have_exactly_the_order_asked_for),
        cmocka_unit_test(shares_and_indices_cover_every_row_once),
        cmocka_unit_test(occupations_hold_the_electrons),
        cmocka_unit_test(the_mixer_solves_a_linear_problem_that_plain_mixing_cannot)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
