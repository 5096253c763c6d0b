#include "kernels/input/matrix_file.h"
#include "kernels/random.h"
#include "tests/unit/unit.h"

/* Reads every entry, and sums row x 100 + col x 10 + value as a fingerprint. */
static int read_all(const char *path, double *sum) {
    MatrixFile file;
    int status = matrix_file_open(&file, path);
    *sum = 0;
    for (Entry entry; !status && file.done < file.entries;) {
        status = file.next(&file, &entry);
        if (status)
            break;
        assert_in_range(entry.row, 0, file.n - 1);
        assert_in_range(entry.col, 0, file.n - 1);
        *sum += 100 * entry.row + 10 * entry.col + entry.re;
    }
    file.close(&file);
    return status;
}

/* A 3 x 3 matrix whose middle column is empty. */
static size_t elsi_sample(char *bytes, size_t width) {
    const int64_t integers[19] = {ELSI_MAGIC, -910910, 0, 3, 2, 3, [16] = 1, 3, 3};
    const int32_t rows[3] = {1, 3, 1};
    const double values[3] = {1, 2, 2};
    for (size_t i = 0; i < 19; i++)
        memcpy(bytes + i * width, &integers[i], width);
    memcpy(bytes + 19 * width, rows, sizeof rows);
    memcpy(bytes + 19 * width + sizeof rows, values, sizeof values);
    return 19 * width + sizeof rows + sizeof values;
}

TEST(elsi_files_of_both_widths) {
    char bytes[256];
    double sum;
    for (size_t width = 4; width <= 8; width += 4) {
        const size_t length = elsi_sample(bytes, width);
        assert_int_equal(read_all(file_with_bytes(bytes, length), &sum), 0);
        assert_near(sum, 225, 0);
        assert_refused(read_all(file_with_bytes(bytes, length - 1), &sum), "it is cut off");
    }
}

TEST(market_refusals_name_the_cause) {
    static const char *const cases[][2] = {
        {"array real general\n2 3\n", ":2: the matrix is 2 x 3"},
        {"coordinate real symmetric\n2 2 2\n2 1 1\n1 2 1\n", ":4: a symmetric file holds one triangle"},
        {"coordinate real general\n2 2 1\n0 1 1\n", ":3: the index is '0'"},
        {"coordinate real general\n2 2 1\n1 1 1 0\n", ":3: '0' follows the entry"},
        {"coordinate real general\n2 2 1\n1 1 1\n2 2 1\n", ":4: more follows"},
        {"coordinate complex symmetric\n2 2 1\n2 1 1 1\n", "not Hermitian"},
        {"array real general\n1 1\nNaN\n", ":3: 'NaN' is not a number"}};
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        char text[128];
        double sum;
        snprintf(text, sizeof text, "%%%%MatrixMarket matrix %s", cases[i][0]);
        assert_refused(read_all(file_with(text), &sum), cases[i][1]);
    }
}

TEST(damaged_matrix_files_are_read_or_refused) {
    for (int trial = 0; trial < 3000; trial++) {
        char bytes[256] = "%%MatrixMarket matrix coordinate complex hermitian\n3 3 2\n1 1 2 0\n3 2 1 -1\n";
        const size_t length = trial % 2 ? elsi_sample(bytes, trial % 4 == 1 ? 4 : 8) : strlen(bytes);
        const uint64_t dice = random_mix((uint64_t)trial);
        bytes[dice % length] = (char)(dice >> 16);
        const char *path = file_with_bytes(bytes, length);
        double sum;
        if (read_all(path, &sum))
            assert_refused(1, path);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(elsi_files_of_both_widths),
                                       cmocka_unit_test(market_refusals_name_the_cause),
                                       cmocka_unit_test(damaged_matrix_files_are_read_or_refused)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
