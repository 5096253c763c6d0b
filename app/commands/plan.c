#include "app/commands/command.h"
#include "app/deck/resolve.h"
#include "diag/probe/phase.h"
#include "diag/report/report.h"
#include "kernels/failure.h"

#include <limits.h>
#include <math.h>

static void add_memory(const json_t *plan, Text *text) {
    if (json_number_at(plan, "total_bytes") == 0) {
        text_add(text, "not forecast for this case");
        return;
    }
    text_add(text, "%s on the fullest rank, %s on a node of %s, %s in all, above what MPI itself takes",
             text_bytes(json_number_at(plan, "rank_bytes")).s, text_bytes(json_number_at(plan, "node_bytes")).s,
             text_count(json_number_at(plan, "ppn"), "rank").s,
             text_bytes(json_number_at(plan, "total_bytes")).s);
    if (!json_object_get(plan, "node_memory"))
        text_add(text, "; give node_memory=SIZE to have that judged");
}

static void print_plan(const json_t *plan) {
    const Phrase ranks = text_count(json_number_at(plan, "ranks"), "rank");
    Text text = {};
    if (json_object_get(plan, "refusal"))
        printf("WOULD BE REFUSED\n");
    else
        printf(json_number_at(plan, "gemr2d_bytes") > INT_MAX
                   ? "FORCED: the case is past p?gemr2d's limit on %s\n"
                   : "OK: the case fits the libraries' limits on %s\n",
               ranks.s);
    text_add(&text, "%s; %s", json_text_at(plan, "title"), ranks.s);
    report_print_line(stdout, "case", &text);
    add_memory(plan, &text);
    report_print_line(stdout, "memory", &text);
    text_add(&text, "%s", text_count(json_number_at(plan, "idle_ranks"), "rank").s);
    if (json_number_at(plan, "idle_ranks") > 0)
        text_add(&text, " would own no block: lower the block size or the number of ranks");
    report_print_line(stdout, "idle", &text);
    text_add(&text, "the longest array takes %.1f%% of the 32-bit index range",
             100 * json_number_at(plan, "longest_array") / INT_MAX);
    if (json_number_at(plan, "gemr2d_bytes") > 0)
        text_add(&text, ", and p?gemr2d %.1f%% of its 2 GiB",
                 100 * json_number_at(plan, "gemr2d_bytes") / INT_MAX);
    report_print_line(stdout, "limits", &text);
}

static json_t *whole_json(double value) {
    return json_integer((json_int_t)fmin(value, 9e18));
}

static int plan_main(int count, char **words) {
    const char *format = "text", *ranks_text = nullptr, *ppn_text = nullptr, *memory_text = nullptr;
    const Option options[] = {{"--format", &format, nullptr},
                              {"ranks=", &ranks_text, nullptr},
                              {"ppn=", &ppn_text, nullptr},
                              {"node_memory=", &memory_text, nullptr},
                              {0}};
    const Key node_memory = {"node_memory", offsetof(Case, max_size), KEY_BYTES, .least = 1, .most = 0x1p50};
    Case node = {.max_size = 0};
    Deck deck;
    Resolved resolved = {.title = ""};
    int64_t ranks = 0, ppn = 0;
    if (command_options(&count, words, options) || command_format(&format, "text json") ||
        command_deck(count, words, &deck) || command_count("ranks", ranks_text, 10000000, &ranks) ||
        command_count("ppn", ppn_text, 10000000, &ppn) ||
        (memory_text && key_parse(&node_memory, memory_text, &node, "command line")))
        return command_refuse();
    if (ranks == 0)
        ranks = deck_has(&deck, "grid") ? deck.c.grid.rows * deck.c.grid.cols : 1;
    if (ppn == 0 || ppn > ranks)
        ppn = ranks;
    const int status = resolve_case(&deck, ranks, &resolved);
    own_free(resolved.geometry.atoms);
    if (status)
        return command_refuse();

    const Estimate *e = &resolved.estimate;
    json_t *plan =
        json_pack("{s:o, s:o, s:I, s:I, s:I, s:o, s:o, s:o, s:o, s:o}", "title", text_json(resolved.title),
                  "deck", deck_json(&deck), "ranks", (json_int_t)ranks, "ppn", (json_int_t)ppn, "idle_ranks",
                  (json_int_t)e->idle, "rank_bytes", whole_json(e->bytes), "node_bytes",
                  whole_json(resolve_bytes(e, ppn)), "total_bytes", whole_json(resolve_bytes(e, ranks)),
                  "longest_array", whole_json(e->longest), "gemr2d_bytes", whole_json(e->redistributed));
    const bool refused = resolve_index_limits(&deck.c, e) ||
                         (memory_text && resolve_memory(e, ppn, (double)node.max_size, "a node"));
    if (memory_text)
        json_object_set_new(plan, "node_memory", json_integer(node.max_size));
    if (refused)
        json_object_set_new(plan, "refusal", text_json(failure.message));
    if (streq(format, "json"))
        report_print_json(plan, stdout);
    else
        print_plan(plan);
    json_decref(plan);
    fflush(stdout);
    return refused ? command_refuse() : 0;
}

const Command command_plan = {
    .name = "plan",
    .run = plan_main,
    .usage = "miniscf plan [DECK] [key=value ...] ranks=N [ppn=N] [node_memory=SIZE] [--format text|json]",
    .summary = "grid, memory and 32-bit limits, without running",
    .help = "Foresees a case's grid, memory, idle ranks and 32-bit limits. Exits 2 if run would refuse it.\n\n"
            "  ranks=N            how many ranks; by default those of the grid, or 1\n"
            "  ppn=N              ranks on a node; by default all\n"
            "  node_memory=SIZE   refuse the case if a node of this size cannot hold it",
    .takes_keys = true,
};
