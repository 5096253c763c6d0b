#include "app/preload/session.h"

#include "app/preload/config.h"
#include "app/preload/replay.h"
#include "app/preload/save.h"
#include "app/preload/steps.h"
#include "diag/probe/ledger.h"
#include "diag/probe/probe.h"

#include <errno.h>
#include <fcntl.h>
#include <mpi.h>

Session session;
static Record record;
static const json_t *order;

bool session_prepare(void) {
    const json_t *given = order_take();
    if (!given)
        return false;
    order = given;
    session = (Session){.folder = json_text_at(order, "folder"),
                        .verify = json_is_true(json_object_get(order, "verify")),
                        .save = json_integer_value(json_object_get(order, "save"))};
    probe.preloaded = true;
    probe_start();
    NodeInfo *node = &probe.log->head.node;
    stack_locate("", node);
    int64_t *const counts[] = {&node->packages, &node->cores, &node->numa_nodes, &node->cache_bytes,
                               &node->memory_bytes};
    for (size_t i = 0; i < sizeof counts / sizeof counts[0]; i++)
        *counts[i] = json_integer_value(json_array_get(json_object_get(order, "topology"), i));
    ledger_take(LEDGER_BEFORE_INIT);
    phase_begin("mpi_init");
    return true;
}

static bool create_record(int ranks, Text *error) {
    json_t *manifest = json_copy(json_object_get(order, "manifest")), *stack = stack_describe();
    session.watch =
        json_pack("{s:o, s:b, s:f, s:b, s:I}", "program", text_json(program_invocation_short_name),
                  "shared_scalapack", json_text_at(json_object_get(stack, "scalapack"), "file")[0] != '\0',
                  "clock_step_seconds", STEPS_TICK, "verify", session.verify, "save", (json_int_t)session.save);
    json_object_update_new(manifest,
                           json_pack("{s:o, s:i, s:o, s:o}", "title", text_json(program_invocation_short_name),
                                     "ranks", ranks, "stack", stack, "watch", session.watch));
    if (!record_create(session.folder, manifest, &record, error))
        session.watch = NULL;
    return session.watch != NULL;
}

static void note_mixed_mpi(void) {
    Text which = {0};
    if (stack_mixes_mpi(&which)) {
        char *message = text_format("Two MPI libraries are loaded: %s", which.data);
        session_fail("mixed-mpi", "", 1, message);
        free(message);
    }
    text_free(&which);
}

/* The user's job is worth more than its record, so it goes on whatever fails here. So does the probe, as the
 * other ranks may count on this one's sums. */
void session_start(void) {
    int ranks = 0;
    Text error = {0};
    phase_end();
    ledger_take(LEDGER_AFTER_INIT);
    stack_read_binding(&probe.log->head.node);
    if (PMPI_Comm_rank(MPI_COMM_WORLD, &session.rank) != MPI_SUCCESS ||
        PMPI_Comm_size(MPI_COMM_WORLD, &ranks) != MPI_SUCCESS)
        text_add(&error, "MPI does not tell the rank");
    else if ((session.rank != 0 || create_record(ranks, &error)) &&
             !journal_open(session.folder,
                           json_integer_value(json_object_get(json_object_get(order, "manifest"), "id")),
                           session.rank))
        text_add(&error, "no journal in %s: %s", session.folder, strerror(errno));
    const int number = steps_start(json_object_get(order, "defaults"));
    if (number && !error.length)
        text_add(&error, "no thread could be started: %s", strerror(number));
    if (error.length)
        dprintf(STDERR_FILENO, "miniscf: rank %d goes on without a full record: %s\n", session.rank,
                error.data);
    if (session.watch)
        note_mixed_mpi();
    text_free(&error);
}

static void write_record(void) {
    Text error = {0};
    replay_describe(json_object_get(order, "defaults"),
                    json_object_get(json_object_get(order, "manifest"), "given"), record.manifest, &error);
    if (!error.length)
        record_write_json(session.folder, RECORD_MANIFEST, record.manifest, &error);
    if (error.length && record_finished(&record))
        dprintf(STDERR_FILENO, "miniscf: %s\n", error.data);
    text_free(&error);
}

void session_publish(bool urgent) {
    static double spent;
    const double began = phase_clock();
    if (session.watch && spent < (urgent ? 0.1 : 0.01) + 0.001 * (began - probe.started)) {
        write_record();
        spent += phase_clock() - began;
    }
}

void session_fail(const char *id, const char *call, int64_t step, const char *message) {
    char *path = text_format("%s/%s", session.folder, RECORD_FAILURE);
    const int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (file >= 0) {
        json_t *failure = json_pack("{s:s, s:o, s:o, s:s, s:i, s:I}", "id", id, "message", text_json(message),
                                    "phase", json_sprintf("%s%s", call[0] ? WATCH_ROOT "/" : "", call), "call",
                                    call, "rank", -1, "step", (json_int_t)step);
        if (json_dumpfd(failure, file, 0) != 0)
            dprintf(STDERR_FILENO, "miniscf: %s: %s\n", id, message);
        json_decref(failure);
        close(file);
    }
    free(path);
}

void session_finish(void) {
    steps_finish();
    if (!session.watch)
        return;
    save_tidy();
    json_object_update_new(record.manifest, json_pack("{s:b, s:{s:o}}", "finished", true, "survey", "transport",
                                                      stack_transport()));
    write_record();
}
