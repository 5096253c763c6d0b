#include "app/preload/session.h"

#include "app/preload/death.h"
#include "app/preload/host_state.h"
#include "app/preload/save.h"
#include "app/preload/steps.h"
#include "diag/probe/call_log.h"
#include "diag/probe/interpose.h"
#include "diag/probe/journal.h"
#include "diag/probe/ledger.h"
#include "diag/probe/probe.h"
#include "diag/probe/ticks.h"
#include "diag/probe/timeline.h"
#include "diag/stack/stack.h"

#include <errno.h>
#include <unistd.h>

Session session;

void session_prepare(const WatchConfig *config) {
    HostState host;
    host_state_save(&host);
    session.config = config;
    probe.preloaded = true;
    probe_start();
    timeline_start();
    ticks_calibrate();
    NodeInfo *node = &probe.log->head.node;
    stack_locate("", node);
    node->packages = config->numbers.packages;
    node->cores = config->numbers.cores;
    node->numa_nodes = config->numbers.numa_nodes;
    node->cache_bytes = config->numbers.cache_bytes;
    node->memory_bytes = config->numbers.memory_bytes;
    ledger_take(LEDGER_BEFORE_INIT);
    phase_begin("mpi_init");
    host_state_restore(&host);
}

/* Adds what is new since the last time: a program may load libraries as it goes. Its variables count as they
 * were at first. */
static void keep_stack(bool at_end) {
    static Pairs kept;
    Pairs stack = {};
    Text mixed = {};
    stack_describe(&stack);
    pairs_set(&stack, "", "program", "%s", program_invocation_short_name);
    if (stack_mixes_mpi(&mixed))
        pairs_set(&stack, "", "mixed_mpi", "%s", mixed.data);
    if (at_end)
        stack_transport(&stack);
    PAIRS_EACH (&stack, pair) {
        const char *before = pairs_get(&kept, pair->name);
        if ((before && streq(before, pair->value)) || (at_end && starts_with(pair->name, "environment/")))
            continue;
        Text stored = {};
        text_add(&stored, "%s%c%s%c", pair->name, 0, pair->value, 0);
        call_log_keep_stack(stored.data, stored.length);
        text_free(&stored);
    }
    text_free(&mixed);
    pairs_free(&kept);
    kept = stack;
}

/* The user's job is worth more than its record, so it goes on whatever fails here. So does the probe, as the
 * other ranks may count on this one's sums. */
void session_start(bool initialised) {
    const WatchConfig *config = session.config;
    int ranks = 0;
    if (!initialised || PMPI_Comm_rank(MPI_COMM_WORLD, &session.rank) != MPI_SUCCESS ||
        PMPI_Comm_size(MPI_COMM_WORLD, &ranks) != MPI_SUCCESS) {
        probe.on = false;
        interpose_stop();
        return;
    }
    HostState host;
    host_state_save(&host);
    phase_end();
    ledger_take(LEDGER_AFTER_INIT);
    stack_read_binding(&probe.log->head.node);
    probe.log->head.node_ranks = stack_ranks_on_this_node();
    interpose_list(config->numbers.lists_all_mpi ? LIST_MPI : LIST_OUTERMOST);
    if (session.rank == 0)
        keep_stack(false);
    if (!journal_open(&(JournalPlace){config->folder, config->numbers.folder_is_local, config->numbers.run_id,
                                      session.rank, ranks}))
        dprintf(STDERR_FILENO, "miniscf: rank %d goes on without a full record: no journal in %s: %s\n",
                session.rank, config->folder, strerror(errno));
    death_start(1e-3 * (double)config->numbers.hang_milliseconds);
    const int error = steps_start(1e-3 * (double)config->numbers.hang_milliseconds, death_tick);
    if (error)
        dprintf(STDERR_FILENO,
                "miniscf: rank %d goes on without a full record: no thread could be started: %s\n",
                session.rank, strerror(error));
    session.running = true;
    host_state_restore(&host);
}

void session_finish(void) {
    HostState host;
    host_state_save(&host);
    session.running = false;
    steps_finish();
    if (session.rank == 0) {
        save_tidy();
        keep_stack(true);
    }
    phase_begin("mpi_finalize");
    host_state_restore(&host);
}

void session_end(void) {
    probe.log->head.exit.state = RANK_FINISHED;
    phase_end();
    probe.on = false;
    interpose_list(LIST_NOTHING);
}

/* A child of fork shares the journal, and must leave it alone. */
void session_close(void) {
    if (getpid() != probe.log->head.pid)
        return;
    interpose_stop();
    if (probe.log->head.exit.state == RANK_FINISHED)
        journal_compact();
    else
        journal_close();
}
