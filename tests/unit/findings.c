/* Each rule on a healthy record of two ranks on two hosts, and on the same record with one thing wrong. */
#include "diag/findings/findings.h"
#include "diag/report/findings_json.h"
#include "tests/unit/unit.h"

enum { RANKS = 2, STEPS = 40 };
static RankLog logs[RANKS];
static Rank ranks[RANKS];
static Record record;

static void start_healthy(void) {
    json_decref(record.manifest);
    record = (Record){.ranks = ranks, .rank_count = RANKS};
    record.manifest = json_pack("{s:i, s:s, s:{s:i, s:f, s:f}}", "ranks", RANKS, "finished", "today", "deck",
                                "growth_threshold", 32768, "setup_threshold", 0.25, "slow_threshold", 1.4);
    memset(logs, 0, sizeof logs);
    for (int i = 0; i < RANKS; i++) {
        RankLog *log = &logs[i];
        log->head = (RankHead){.rank = i,
                               .ranks = RANKS,
                               .step = STEPS,
                               .phase_count = 1,
                               .sample_count = STEPS,
                               .phase = LOG_NONE,
                               .call = LOG_NONE,
                               .routine = LOG_NONE,
                               .polled_call = LOG_NONE,
                               .peak_bytes = 1000,
                               .node = {.cpus = 4,
                                        .bound_cpus = 4,
                                        .blas_threads = 1,
                                        .gflops = 50,
                                        .blas_kernel = "Haswell",
                                        .vector_unit = "avx2"},
                               .exit.state = RANK_FINISHED};
        snprintf(log->head.node.host, sizeof log->head.node.host, "host%d", i);
        log->phases[0] = (PhaseEntry){"grid", LOG_NONE, 1, 0.01, 0.01, 0.01};
        for (int step = 0; step < STEPS; step++)
            log->samples[step] = (StepSample){.step = step + 1, .seconds = step};
        ranks[i] = log_view(log, nullptr);
    }
}

static void start_unfinished(int64_t state_of_second) {
    start_healthy();
    json_object_del(record.manifest, "finished");
    logs[0].head.exit = (ExitState){.state = RANK_RUNNING, .stop_signal = 15};
    logs[1].head.exit.state = state_of_second;
}

static void set(const char *name, const char *json) {
    json_object_set_new(record.manifest, name, json_loads(json, 0, nullptr));
}

/* `expected` has each finding's id, severity and ranks. */
static void assert_findings(const char *expected) {
    Summary summary = summary_of(&record);
    Findings findings = findings_of(&summary);
    Text text = {};
    for (const Finding *finding = findings.items; finding < findings.items + findings.count; finding++) {
        text_add(&text, "%s %s [", finding->id, finding->warning ? "warning" : "fault");
        for (size_t i = 0; i < finding->ranks.count; i++)
            text_add(&text, "%s%d", i ? "," : "", (int)finding->ranks.items[i]);
        text_add(&text, "]");
    }
    assert_string_equal(text.length ? text.data : "", expected);
    text_free(&text);
    findings_free(&findings);
    summary_free(&summary);
}

TEST(a_healthy_record_has_no_finding) {
    start_healthy();
    assert_findings("");
}

TEST(an_agreed_failure_is_its_own_finding) {
    start_healthy();
    set("failure", "{\"id\": \"wrong-result\", \"rank\": 1}");
    assert_findings("wrong-result fault [1]");
    set("failure", "{\"id\": \"not-converged\", \"rank\": -1}");
    assert_findings("not-converged fault []");
    set("failure", "{\"id\": \"mixed-mpi\", \"rank\": -1}");
    assert_findings("mixed-mpi fault []");
}

TEST(a_death_is_told_by_how_the_first_rank_ended) {
    start_unfinished(RANK_CRASHED);
    assert_findings("crash fault [1]");
    start_unfinished(RANK_HUNG);
    logs[0].calls[0] = (CallEntry){"MPI_Barrier"};
    logs[0].head.call_count = 1;
    logs[0].head.call = 0;
    logs[0].head.heartbeat = 10;
    assert_findings("hang fault [1]");
    start_unfinished(RANK_RUNNING);
    assert_findings("killed fault [1]");
    set("cut_off", "{}");
    assert_findings("");
}

TEST(a_log_that_was_cut_off_still_shows_a_standstill) {
    start_unfinished(RANK_RUNNING);
    set("watch", "{}");
    set("cut_off", "{}");
    json_object_set_new(json_object_get(record.manifest, "deck"), "hang_timeout", json_integer(5));
    assert_findings("");
    logs[0].head.heartbeat = logs[1].head.heartbeat = 10;
    assert_findings("hang fault [0,1]");
}

TEST(a_complaint_of_scalapack_is_a_fault_only_under_watch) {
    start_healthy();
    logs[1].head.xerbla = (Xerbla){"PDSYEVD", 13};
    assert_findings("");
    set("watch", "{}");
    assert_findings("library-error fault [1]");
}

/* Rank 1's one owner gains 16 KiB a step, under an MPI call if one is named. */
static OwnerEntry *start_leaking(int64_t party, const char *call) {
    start_healthy();
    OwnerEntry *owner = logs[1].owners;
    *owner = (OwnerEntry){"libsome.so", .party = party, .call = call ? 0 : LOG_NONE, .routine = LOG_NONE};
    logs[1].head.owner_count = logs[1].head.call_count = logs[1].head.routine_count = 1;
    snprintf(logs[1].calls[0].name, sizeof logs[1].calls[0].name, "%s", call ? call : "");
    for (int64_t step = 0; step < STEPS; step++)
        owner->bytes[step] = 16384 * step;
    return owner;
}

static void assert_source(const char *expected) {
    Summary summary = summary_of(&record);
    Findings findings = findings_of(&summary);
    assert_int_equal(findings.count, 1);
    json_t *finding = finding_json(findings.items);
    assert_string_equal(json_text_at(finding, "source"), expected);
    json_decref(finding);
    findings_free(&findings);
    summary_free(&summary);
}

TEST(a_steady_rise_is_growth_and_one_jump_is_a_warning_if_it_is_large_and_late) {
    OwnerEntry *owner = start_leaking(PARTY_LIBRARY, nullptr);
    assert_findings("memory-growth fault [1]");
    for (int64_t step = 0; step < STEPS; step++)
        owner->bytes[step] = step > 30 ? 1 << 20 : 0;
    assert_findings("");
    for (int64_t step = 0; step < STEPS; step++)
        owner->bytes[step] = step > 30 ? 1 << 30 : 0;
    assert_findings("memory-growth warning [1]");
    for (int64_t step = 0; step < STEPS; step++)
        owner->bytes[step] = step > 15 ? 1 << 30 : 0;
    assert_findings("");
}

TEST(bursts_before_a_crash_may_be_the_set_up) {
    OwnerEntry *owner = start_leaking(PARTY_LIBRARY, nullptr);
    set("watch", "{}");
    logs[1].head.samples_by_clock = true;
    for (int64_t step = 0; step < STEPS; step++)
        owner->bytes[step] = step / 7 * (64 << 20);
    assert_findings("memory-growth fault [1]");
    logs[1].head.exit.state = RANK_CRASHED;
    assert_findings("crash fault [1]memory-growth warning [1]");
}

TEST(growth_is_blamed_on_evidence_alone) {
    start_leaking(PARTY_PROGRAM, "MPI_Allreduce");
    assert_source("application");
    start_leaking(PARTY_PRELOAD, "MPI_Allreduce");
    assert_source("preload");
    start_leaking(PARTY_UNKNOWN, nullptr);
    assert_source("unknown");
    OwnerEntry *owner = start_leaking(PARTY_LIBRARY, "MPI_Allreduce");
    assert_source("mpi");
    owner->other_thread = true;
    assert_source("library");
}

TEST(handles_that_are_never_freed_are_their_makers) {
    OwnerEntry *owner = start_leaking(PARTY_MPI, "MPI_Type_commit");
    for (int step = 0; step < STEPS; step++)
        logs[1].samples[step].handles[HANDLE_GROUP] = step;
    assert_source("mpi");
    for (int step = 0; step < STEPS; step++)
        logs[1].samples[step].handles[HANDLE_TYPE] = step;
    assert_source("application");
    owner->routine = 0;
    logs[1].routines[0] = (RoutineEntry){"pdsyevd"};
    assert_source("library");
    start_leaking(PARTY_MPI, "MPI_Alloc_mem");
    assert_source("mpi");
    logs[1].routines[0] = (RoutineEntry){"MPI_Alloc_mem", STEPS};
    assert_source("application");
}

TEST(the_memory_limit_names_the_ranks_that_reached_it) {
    start_healthy();
    json_object_set_new(json_object_get(record.manifest, "deck"), "memory_limit", json_integer(2000));
    assert_findings("");
    logs[0].head.peak_bytes = 2000;
    assert_findings("memory-limit fault [0]");
}

TEST(a_grid_is_slow_only_if_the_last_rank_to_come_waits_too) {
    start_healthy();
    logs[0].phases[0] = (PhaseEntry){"grid", LOG_NONE, 1, 2, 2, 2};
    assert_findings("");
    logs[1].phases[0] = logs[0].phases[0];
    assert_findings("slow-setup warning []");
}

TEST(a_rank_is_slow_past_the_threshold_and_fail_on_makes_that_a_fault) {
    start_healthy();
    logs[1].head.node.gflops = 40;
    assert_findings("");
    logs[1].head.node.gflops = 25;
    assert_findings("slow-rank warning [1]");
    json_object_set_new(json_object_get(record.manifest, "deck"), "fail_on", json_string("slow-rank"));
    assert_findings("slow-rank fault [1]");
}

TEST(a_setting_that_the_library_does_not_know_is_ignored) {
    start_healthy();
    set("survey", "{\"settings\": {\"btl_eager\": {\"asked\": \"1\", \"read\": \"1\"}}}");
    assert_findings("");
    set("survey", "{\"settings\": {\"btl_eager\": {\"asked\": \"1\", \"known\": false}}}");
    assert_findings("setting-ignored warning []");
}

TEST(digests_that_differ_are_not_reproducible) {
    start_healthy();
    set("digests_differ", "{\"across_ranks\": 0, \"across_steps\": 3}");
    assert_findings("not-reproducible warning []");
}

TEST(the_surroundings_give_warnings) {
    start_healthy();
    logs[1].head.node.cpus = 8;
    assert_findings("mixed-nodes warning []");
    start_healthy();
    logs[1].head.node.bound_cpus = 1;
    logs[0].head.node.blas_threads = logs[1].head.node.blas_threads = 2;
    assert_findings("oversubscribed warning [1]");
    start_healthy();
    snprintf(logs[1].head.node.vector_unit, sizeof logs[1].head.node.vector_unit, "avx512");
    assert_findings("blas-kernel warning [1]");
    start_healthy();
    logs[0].head.elpa_is_generic = true;
    assert_findings("blas-kernel warning [0]");
}

TEST(a_watched_host_that_the_others_wait_for_is_named) {
    start_healthy();
    set("watch", "{}");
    for (int i = 0; i < RANKS; i++) {
        logs[i].head.work_seconds = 10;
        logs[i].head.call_count = 1;
        logs[i].calls[0] = (CallEntry){.name = "MPI_Allreduce", .calls = 1, .seconds = 6};
    }
    assert_findings("");
    logs[1].calls[0].seconds = 1;
    assert_findings("slow-rank warning [1]");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_healthy_record_has_no_finding),
        cmocka_unit_test(an_agreed_failure_is_its_own_finding),
        cmocka_unit_test(a_death_is_told_by_how_the_first_rank_ended),
        cmocka_unit_test(a_log_that_was_cut_off_still_shows_a_standstill),
        cmocka_unit_test(a_complaint_of_scalapack_is_a_fault_only_under_watch),
        cmocka_unit_test(a_steady_rise_is_growth_and_one_jump_is_a_warning_if_it_is_large_and_late),
        cmocka_unit_test(bursts_before_a_crash_may_be_the_set_up),
        cmocka_unit_test(growth_is_blamed_on_evidence_alone),
        cmocka_unit_test(handles_that_are_never_freed_are_their_makers),
        cmocka_unit_test(the_memory_limit_names_the_ranks_that_reached_it),
        cmocka_unit_test(a_grid_is_slow_only_if_the_last_rank_to_come_waits_too),
        cmocka_unit_test(a_rank_is_slow_past_the_threshold_and_fail_on_makes_that_a_fault),
        cmocka_unit_test(a_setting_that_the_library_does_not_know_is_ignored),
        cmocka_unit_test(digests_that_differ_are_not_reproducible),
        cmocka_unit_test(a_watched_host_that_the_others_wait_for_is_named),
        cmocka_unit_test(the_surroundings_give_warnings)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
