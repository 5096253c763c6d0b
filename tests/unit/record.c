#include "diag/probe/ledger.h"
#include "diag/probe/probe.h"
#include "diag/probe/timeline.h"
#include "diag/record/logs.h"
#include "diag/report/report.h"
#include "diag/stack/stack.h"
#include "kernels/random.h"
#include "tests/unit/unit.h"

#include <sys/stat.h>

/* Once a format is released, a change here is a new one, which needs a migration. */
TEST(the_stored_layout_is_that_of_format_2) {
    assert_int_equal(sizeof(RankHead), 4376);
    assert_int_equal(sizeof(CallEntry), 88);
    assert_int_equal(sizeof(StepSample), 120);
    assert_int_equal(sizeof(OwnerEntry), 1848);
    assert_int_equal(sizeof(RoutineEntry), 64);
}

TEST(a_damaged_log_is_reported_on_or_passed_over) {
    static void *volatile lost;
    probe_start();
    timeline_start();
    probe.at_step = timeline_step;
    journal_open(&(JournalPlace){"/dev/null", true, 7, 0, 1});
    for (int step = 1; step <= 12; step++) {
        phase_begin("outer");
        phase_begin("grid");
        lost = text_realloc(lost, (size_t)step << 16);
        phase_unwind(0);
        phase_step(step);
    }
    ledger_take(LEDGER_STEADY);
    timeline_finish();
    assert_true(probe.log->head.owner_count > 0 && probe.log->head.holding_count > 0);
    FILE *sink = fopen("/dev/null", "w");
    int reported = 0;
    for (uint64_t trial = 0; trial < 2000; trial++) {
        Record record = {
            .run_id = 7, .manifest = json_pack("{s:i}", "ranks", 1), .bytes = (char *)journal_pack()};
        record.length = (size_t)((RankHead *)record.bytes)->bytes;
        for (uint64_t dice = random_mix(trial), hit = 0; hit < 8; hit++, dice = random_mix(dice))
            record.bytes[dice % record.length] = (char)(dice >> 32);
        logs_index(&record);
        json_t *report = report_build(&record);
        assert_int_equal(json_array_size(json_object_get(report, "by_rank")), record.rank_count);
        report_print_text(report, true, sink);
        reported += (int)record.rank_count;
        json_decref(report);
        record_free(&record);
    }
    assert_in_range(reported, 1000, 1999);
    fclose(sink);
}

static void put(const char *root, const char *folder, const char *name, const char *text) {
    Text error = {};
    char *path = text_format("%s/%s", root, folder);
    assert_true(record_make_folder(path) && record_write_file(path, name, text, strlen(text), &error));
    free(path);
}

TEST(a_node_is_read_under_a_replaceable_root) {
    char root[] = "/tmp/miniscf-root-XXXXXX";
    assert_non_null(mkdtemp(root));
    put(root, "etc", "os-release", "NAME=x\nPRETTY_NAME=\"Rocky Linux 9\"\n");
    put(root, "proc", "cpuinfo", "model\t\t: 85\nmodel name\t: Xeon Gold 6148\nflags\t: avx avx2 avx512vl\n");
    put(root, "proc", "meminfo", "MemTotal: 9000 kB\nMemAvailable:    8000 kB\n");
    put(root, "proc/self", "cgroup", "0::/job/step\n");
    put(root, "sys/fs/cgroup/job/step", "memory.max", "max\n");
    put(root, "sys/fs/cgroup/job", "memory.max", "5000000\n");
    put(root, "sys/fs/cgroup/job", "memory.stat", "anon 1000000\nfile 3000000\n");
    NodeInfo node = {.cpus = 0};
    stack_locate(root, &node);
    record_remove_tree(root);
    assert_string_equal(node.os, "Rocky Linux 9");
    assert_string_equal(node.cpu, "Xeon Gold 6148");
    assert_string_equal(node.vector_unit, "avx512");
    assert_int_equal(node.memory_room, 4000000);
    assert_true(node.room_is_cgroup);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_stored_layout_is_that_of_format_2),
                                       cmocka_unit_test(a_damaged_log_is_reported_on_or_passed_over),
                                       cmocka_unit_test(a_node_is_read_under_a_replaceable_root)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
