#include "app/deck/deck.h"
#include "diag/probe/phase.h"
#include "kernels/input/lines.h"
#include "kernels/input/xyz.h"
#include "kernels/random.h"
#include "tests/unit/unit.h"

TEST(numbers_as_people_write_them) {
    static const struct {
        const char *text;
        double value;
    } good[] = {{"1.5D-03", 1.5e-3}, {"-2d2", -200}, {"+.5", 0.5}, {"12.", 12}, {"0.25-101", 0.25e-101}};
    double value;
    for (size_t i = 0; i < sizeof good / sizeof good[0]; i++) {
        assert_true(lines_real(good[i].text, &value));
        assert_true(value == good[i].value);
    }
    static const char *const bad[] = {"", "1,5", "nan", "inf", "1e999", "0x10", "1d", "1.0-2.0", "5-100", "d3"};
    for (size_t i = 0; i < sizeof bad / sizeof bad[0]; i++)
        assert_false(lines_real(bad[i], &value));
}

TEST(xyz_as_people_save_it) {
    static const char *const forms[] = {"2\nwater\nO 0 0 0\nH 0 0 0.96\n",
                                        "\xef\xbb\xbf\n 2\r\n\r\no\t0\t0\t0\r\n\r\nH1 0 0 9.6D-1 0.4\r\n\r\n",
                                        "2 atoms\rold Mac\r8 0 0 0\r1\302\2400 0 .96"};
    for (size_t i = 0; i < sizeof forms / sizeof forms[0]; i++) {
        Geometry geometry;
        assert_int_equal(xyz_read(file_with(forms[i]), &geometry), 0);
        assert_int_equal(geometry.count, 2);
        assert_int_equal(geometry.atoms[0].element, OXYGEN);
        assert_near(geometry.atoms[1].position[2], 0.96 / BOHR_IN_ANGSTROM, 1e-15);
        own_free(geometry.atoms);
    }
}

TEST(xyz_refusals_name_the_line) {
    Geometry g;
    assert_refused(xyz_read(file_with(""), &g), ":1: the file is empty");
    assert_refused(xyz_read(file_with("1\nO 0 0 0\n"), &g), "is a comment");
    assert_refused(xyz_read(file_with("1\n\nO 0 0"), &g), ":3: the atom has 2 of its 3");
    assert_refused(xyz_read(file_with("1\n\nO 0 0 1,5\n"), &g), ":3: '1,5' is not a coordinate");
    assert_refused(xyz_read(file_with("1\n\nCo 0 0 0\n"), &g), "unknown element 'Co'");
    assert_refused(xyz_read(file_with("1\n\nO 0 0 0\n1\n\nO 0 0 1\n"), &g), ":4: more follows");
    assert_refused(xyz_read(file_with("2\n\nO 0 0 -0.1\nO 0 0 0.1\n"), &g), "atoms 1 and 2 coincide");
    assert_refused(xyz_read(file_with("\xff\xfe"
                                      "1"),
                            &g),
                   "UTF-16");
    assert_refused(xyz_read(file_with("99999999999\n"), &g), "from 1 to 1000000");
}

TEST(xyz_layouts_give_the_same_ion) {
    static const char *const forms[] = {
        "2\ncharge=-1\nO 0 0 0\nH 0.5 0 0.8\n",
        "2\nhydroxide, Charge: -1, multiplicity 1\nO 8.0 0 0 0\nH 1.0 0.5 0 0.8\n",
        "2\nCHARGE = -1.0 energy=-4.2\nO 0 0 0 -1.2 7\nH 0.5 0 0.8 0.2 7\n",
        "2\nProperties=id:I:1:species:S:1:charge:R:1:pos:R:3 charge=-1\n1 O -1.2 0 0 0\n2 H 0.2 0.5 0 0.8\n",
        // NOLINTNEXTLINE(bugprone-suspicious-missing-comma)
        "2\nLattice=\"9 0 0 0 9 0 0 0 9\" properties=\"pos:R:3:Z:I:1\" pbc=\"F F F\" total_charge=-1\n0 0 0 "
        "8\n0.5 0 0.8 1\n", // NOLINT(clang-diagnostic-string-concatenation)
        "2 bohr\ncharge -1\nO 0 0 0\nH 0.944863062312885 0 1.511780899700616\n",
        "2\ncharge=-1 units=Bohr\nO 0 0 0\nH 0.944863062312885 0 1.511780899700616\n",
        "2\ncharge=-1 from bohr, units=angstrom\nO 0 0 0\nH 0.5 0 0.8\n"};
    for (size_t i = 0; i < sizeof forms / sizeof forms[0]; i++) {
        Geometry geometry;
        assert_int_equal(xyz_read(file_with(forms[i]), &geometry), 0);
        assert_int_equal(geometry_size(&geometry).electrons, 8);
        assert_int_equal(geometry.atoms[1].element, HYDROGEN);
        assert_near(geometry.atoms[1].position[0], 0.5 / BOHR_IN_ANGSTROM, 1e-12);
        assert_near(geometry.atoms[1].position[2], 0.8 / BOHR_IN_ANGSTROM, 1e-12);
        own_free(geometry.atoms);
    }
}

TEST(xyz_that_the_model_cannot_run_or_that_is_ambiguous_is_refused) {
    static const char *const cases[][2] = {
        {"1\nLattice=\"9 0 0 0 9 0 0 0 9\"\nO 0 0 0\n", ":2: the comment describes a periodic cell"},
        {"1\npbc=[False, True, False]\nO 0 0 0\n", "as a cluster"},
        {"1\n# CELL(abcABC): 9 9 9 90 90 90\nO 0 0 0\n", "periodic"},
        {"1\ncoordinates in Bohr\nO 0 0 0\n", "add units=bohr or units=angstrom"},
        {"1\nunits=nm\nO 0 0 0\n", "'nm'"},
        {"1 bohr\nunits=angstrom\nO 0 0 0\n", "another after the number"},
        {"1\ncharge=0.5\nO 0 0 0\n", "the charge is '0.5'"},
        {"1\ncharge=1\nH 0 0 0\n", ":2: the charge 1 leaves 0"},
        {"1\n-1 2\nO 0 0 0\n", "write charge=-1 multiplicity=2"},
        {"1\nmultiplicity=3\nO 0 0 0\n", "lowest spin"},
        {"2\n\nO 1 0 0 0\nH 2 0 0.7 0.6\n", ":3: the column after the element"},
        {"2\n\nO 8 0 0 0\nH 1 0 0.7\n", ":4: the atom has 2 of its 3"},
        {"1\nProperties=species:S:1:pos:R:3\nO 8 0 0 0\n", "5 columns, and Properties announces 4"},
        {"1\nProperties=species:S:1:pos:R\nO 0 0 0\n", "'pos' lacks"},
        {"1\nProperties=species:S:1:vel:R:3\nO 0 0 0\n", "must name"}};
    Geometry geometry;
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++)
        assert_refused(xyz_read(file_with(cases[i][0]), &geometry), cases[i][1]);
}

TEST(deck_values) {
    Deck deck;
    deck_init(&deck);
    assert_int_equal(failure.id[0], 0);
    assert_int_equal(
        deck_read(&deck, file_with("N=1e3\ngrid = 2 X 3\ntime_limit = 1.5H\nfail_on = Slow-Rank, mixed-nodes")),
        0);
    assert_int_equal(deck.c.n, 1000);
    assert_int_equal(deck.c.grid.cols, 3);
    assert_near(deck.c.time_limit, 5400, 0);
    assert_string_equal(deck.c.fail_on, "slow-rank,mixed-nodes");
    assert_int_equal(deck_assign(&deck, "time_limit=0:10:30"), 0);
    assert_near(deck.c.time_limit, 630, 0);
    assert_refused(deck_assign(&deck, "time_limit=10:30"), "1:30:00");
    assert_refused(deck_assign(&deck, "n=2.5"), "whole number");
    assert_refused(deck_assign(&deck, "scalar=real complex"), "one of");
    deck_init(&deck);
    assert_refused(deck_read(&deck, file_with("n = 1\nn = 2\n")), ":2: n is already set on line 1");
}

/* Whatever is done to a good file, the reader gives an answer or bad input. */
TEST(damaged_files_are_read_or_refused) {
    static const char xyz[] =
        "3\nProperties=species:S:1:pos:R:3 pbc=\"F\" charge=1\nO 0 0 0\nH 0.76 0.59 0\nH -0.76 0.59 0\n";
    static const char text[] = "n = 8 # x\ngrid = 1x2\ngeometry = 'a b'\ntime_limit = 1:00:00\n";
    for (int trial = 0; trial < 2000; trial++) {
        char bytes[128];
        const size_t length = (size_t)snprintf(bytes, sizeof bytes, "%s", trial % 2 ? xyz : text);
        const uint64_t dice = random_mix((uint64_t)trial);
        bytes[dice % length] = (char)(dice >> 16);
        const char *path = file_with_bytes(bytes, length - (dice >> 32) % 3 * ((dice >> 40) % (length / 2)));
        Geometry geometry = {nullptr, 0};
        Deck deck;
        deck_init(&deck);
        if (trial % 2 ? xyz_read(path, &geometry) : deck_read(&deck, path))
            assert_refused(1, path);
        own_free(geometry.atoms);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_as_people_write_them),
        cmocka_unit_test(xyz_as_people_save_it),
        cmocka_unit_test(xyz_refusals_name_the_line),
        cmocka_unit_test(xyz_layouts_give_the_same_ion),
        cmocka_unit_test(xyz_that_the_model_cannot_run_or_that_is_ambiguous_is_refused),
        cmocka_unit_test(deck_values),
        cmocka_unit_test(damaged_files_are_read_or_refused)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
