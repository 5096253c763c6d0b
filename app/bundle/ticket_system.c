/* The part of a ticket that tells of the run and the system. */
#include "app/bundle/ticket.h"
#include "app/deck/case_words.h"
#include "diag/report/report.h"

enum { NODES_LISTED = 8 };

void ticket_add_block(Text *text, const char *lines) {
    text_add(text, "\n");
    while (*lines) {
        const int length = (int)strcspn(lines, "\r\n");
        text_add(text, "    %.*s\n", length, lines);
        lines += length + (lines[length] != '\0');
    }
}

void ticket_add_built(Text *text, Text *block) {
    ticket_add_block(text, block->length ? block->data : "none");
    text_free(block);
}

static void add_words(const json_t *words, Text *block) {
    const json_t *word;
    JSON_EACH (words, word) {
        text_add(block, "%s", block->length ? " " : "");
        case_add_quoted(block, json_is_string(word) ? json_string_value(word) : "");
    }
}

static void add_command(const json_t *report, Text *text) {
    Text block = {};
    Pairs settings = case_settings(report);
    PAIRS_EACH (&settings, setting) {
        text_add(&block, "export %s=", setting->name);
        case_add_quoted(&block, setting->value);
        text_add(&block, "\n");
    }
    pairs_free(&settings);
    text_add(&block, "mpirun -np %lld", (long long)case_ranks(report));
    add_words(json_object_get(report, "command"), &block);
    text_add(text,
             "\nThe %s command follows. A rank cannot see its launcher's options, so `mpirun` stands for the "
             "launcher.\n",
             json_object_get(json_object_get(report, "watch"), "replay") ? "replay's" : "run's own");
    ticket_add_built(text, &block);
    add_words(json_object_get(json_object_get(report, "watch"), "command"), &block);
    if (block.length) {
        text_add(text, "\nThe application was started as:\n");
        ticket_add_built(text, &block);
    }
}

/* A run that died has not looked at its node's layout. */
static void add_node(const json_t *node, Text *block) {
    text_add(block, "%s, %s: %s, %s\n  %s: %.0f CPUs", json_text_at(node, "host"),
             text_ranks(json_object_get(node, "ranks")).s, json_text_at(node, "os"),
             json_text_at(node, "kernel"), json_text_at(node, "cpu"), json_number_at(node, "cpus"));
    if (json_number_at(node, "cores") > 0)
        text_add(block, " on %.0f cores in %.0f packages, %.0f NUMA nodes, %s", json_number_at(node, "cores"),
                 json_number_at(node, "packages"), json_number_at(node, "numa_nodes"),
                 text_bytes(json_number_at(node, "memory_bytes")).s);
    text_add(block, "; BLAS kernel %s\n", json_text_at(node, "blas_kernel"));
}

static void add_system(const json_t *report, Text *text) {
    static const char *const libraries[] = {"mpi", "scalapack", "blas"};
    const json_t *stack = json_object_get(report, "stack"), *build = json_object_get(report, "build"), *item;
    Text block = {};
    for (size_t i = 0; i < sizeof libraries / sizeof libraries[0]; i++) {
        const json_t *library = json_object_get(stack, libraries[i]);
        const char *file = json_text_at(library, "file");
        text_add(&block, "%s\n  %s (%s)\n",
                 json_text_at(library, json_text_at(library, "version")[0] ? "version" : "name"), file,
                 starts_with(file, "/usr/lib") ? "the system's packages" : "a site or user install");
    }
    text_add(&block, "miniscf %s %s, compiler %s, %s\n", json_text_at(build, "version"),
             json_text_at(build, "commit"), json_text_at(build, "compiler"), json_text_at(build, "cflags"));
    text_add(text, "\n## Versions\n");
    ticket_add_built(text, &block);
    JSON_EACH (json_object_get(report, "nodes"), item) {
        if (item_index < NODES_LISTED)
            add_node(item, &block);
    }
    text_add(&block, "%s; transport seen on rank 0: %s\n",
             text_count((double)json_array_size(json_object_get(report, "nodes")), "node").s,
             json_array_size(json_object_get(report, "transport"))
                 ? text_names(json_object_get(report, "transport")).s
                 : "not surveyed");
    text_add(text, "\n## OS, hardware and network\n");
    ticket_add_built(text, &block);
    JSON_EACH (json_object_get(report, "settings"), item) {
        text_add(&block, "%s=%s, from %s: %s\n", json_text_at(item, "name"), json_text_at(item, "asked"),
                 json_text_at(item, "source"), json_text_at(item, "state"));
    }
    text_add(text, "\n## Settings\n");
    ticket_add_built(text, &block);
}

static void add_disclosures(const Ticket *ticket, Text *text) {
    if (ticket->ompi_info) {
        text_add(text, "\n## From ompi_info\n");
        ticket_add_block(text, ticket->ompi_info);
    }
    Text block = {};
    const char *line;
    const json_t *unused;
    json_object_foreach (ticket->disclosed, line, unused)
        text_add(&block, "%s\n", line);
    text_add(
        text,
        "\n## All that the archive says about the site\n\nBeyond these lines it holds numbers, such as times, "
        "memory and CPU bindings. `host1`, `/path1`, `library1.so`, `module1`, `word1`, `[withheld 1]` and "
        "`[...]` "
        "are stand-ins.\n");
    ticket_add_built(text, &block);
}

void ticket_add_system(const Ticket *ticket, Text *text) {
    const json_t *report = ticket->report;
    add_system(report, text);
    char *summary = report_text(report, false);
    text_add(text, "\n## The recorded run\n\nThis is miniscf's own report. `report.html` has every MPI call by "
                   "phase, and each rank's binding.\n");
    ticket_add_block(text, summary);
    free(summary);
    if (json_object_get(json_object_get(report, "deck"), "workload") ||
        json_object_get(json_object_get(report, "watch"), "command"))
        add_command(report, text);
    add_disclosures(ticket, text);
}
