/* Whatever came from the user's side stands in indented blocks, where Markdown leaves it as text. */
#include "app/bundle/ticket.h"

#include "app/bundle/inputs.h"
#include "app/bundle/repro/repro.h"
#include "app/deck/case_words.h"
#include "diag/findings/findings.h"
#include "diag/report/report.h"
#include "diag/study/studies.h"

static void add_block(Text *text, const char *lines) {
    text_add(text, "\n");
    while (*lines) {
        const int length = (int)strcspn(lines, "\r\n");
        text_add(text, "    %.*s\n", length, lines);
        lines += length + (lines[length] != '\0');
    }
}

static void add_built(Text *text, Text *block) {
    add_block(text, block->length ? block->data : "none");
    text_free(block);
}

static const char *expectation(const char *id) {
    const char *expected = finding_kind(id).expected;
    return expected ? expected : "The case runs to its end, with every check passed and no finding.";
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
    json_t *settings = case_settings(report), *item;
    const char *name;
    json_object_foreach (settings, name, item) {
        text_add(&block, "export %s=", name);
        case_add_quoted(&block, json_string_value(item));
        text_add(&block, "\n");
    }
    json_decref(settings);
    text_add(&block, "mpirun -np %lld", (long long)case_ranks(report));
    add_words(json_object_get(report, "command"), &block);
    text_add(text,
             "\nThe %s command follows. A rank cannot see its launcher's options, so `mpirun` stands for the "
             "launcher.\n",
             json_object_get(json_object_get(report, "watch"), "replay") ? "replay's" : "run's own");
    add_built(text, &block);
    add_words(json_object_get(json_object_get(report, "watch"), "command"), &block);
    if (block.length) {
        text_add(text, "\nThe application was started as:\n");
        add_built(text, &block);
    }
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
    add_built(text, &block);
    JSON_EACH (json_object_get(report, "nodes"), item) {
        if (item_index < 8)
            text_add(&block,
                     "%s, %s: %s, %s\n  %s: %.0f packages, %.0f cores, %.0f CPUs, %.0f NUMA nodes, %s; BLAS "
                     "kernel %s\n",
                     json_text_at(item, "host"), text_ranks(json_object_get(item, "ranks")).s,
                     json_text_at(item, "os"), json_text_at(item, "kernel"), json_text_at(item, "cpu"),
                     json_number_at(item, "packages"), json_number_at(item, "cores"),
                     json_number_at(item, "cpus"), json_number_at(item, "numa_nodes"),
                     text_bytes(json_number_at(item, "memory_bytes")).s, json_text_at(item, "blas_kernel"));
    }
    text_add(&block, "%s; transport seen on rank 0: %s\n",
             text_count((double)json_array_size(json_object_get(report, "nodes")), "node").s,
             json_array_size(json_object_get(report, "transport"))
                 ? text_names(json_object_get(report, "transport")).s
                 : "not surveyed");
    text_add(text, "\n## OS, hardware and network\n");
    add_built(text, &block);
    JSON_EACH (json_object_get(report, "settings"), item) {
        text_add(&block, "%s=%s, from %s: %s\n", json_text_at(item, "name"), json_text_at(item, "asked"),
                 json_text_at(item, "source"), json_text_at(item, "state"));
    }
    text_add(text, "\n## Settings\n");
    add_built(text, &block);
}

static void add_good_run(const json_t *report, const json_t *good, Text *text) {
    json_t *bad_side = study_launch(report), *good_side = study_launch(good), *change;
    json_t *changes =
        compare_members(json_object_get(good_side, "software"), json_object_get(bad_side, "software"));
    Text block = {};
    text_add(&block, "%s; %s: %s\n%s\n", json_text_at(good, "title"),
             text_count(json_number_at(good, "ranks"), "rank").s, json_text_at(good, "status"),
             json_text_at(good, "summary"));
    JSON_EACH (changes, change) {
        text_add(&block, "%s: '%s' there, '%s' in the bad run\n", json_text_at(change, "name"),
                 json_text_at(change, "base"), json_text_at(change, "new"));
    }
    const bool alike = json_equal(json_object_get(good, "title"), json_object_get(report, "title")) &&
                       json_equal(json_object_get(good, "ranks"), json_object_get(report, "ranks"));
    text_add(text, "\n## A good run\n\nIts record is in `good/`.%s\n",
             alike ? "" : " It is of another case, so its figures cannot be set against the bad run's.");
    add_built(text, &block);
    json_decref(changes);
    json_decref(good_side);
    json_decref(bad_side);
}

static void add_reproduction(const json_t *report, const json_t *finding, Text *text) {
    const json_t *watch = json_object_get(report, "watch");
    text_add(text, "\n## To reproduce\n\n");
    if (streq(json_text_at(json_object_get(report, "deck"), "workload"), "replay")) {
        text_add(text,
                 "    mpirun -np %lld miniscf run case.deck\n\nThis makes the calls that `" INPUTS_LIST
                 "` lists, on generated data, and checks their answers. It needs miniscf, built on the stack "
                 "under test.\n",
                 (long long)case_ranks(report));
        return;
    }
    if (watch)
        text_add(
            text,
            "The observation below is of an application, which is not included. This makes its calls on "
            "generated data:\n\n    mpirun -np %.0f miniscf run workload=replay calls=record\n\nThe record "
            "does not say whether the finding shows there.\n",
            json_number_at(report, "ranks"));
    if (watch && !json_object_get(watch, "replay"))
        return;
    if (watch)
        text_add(text, "Its dominant solve alone needs no miniscf:\n\n");
    text_add(
        text,
        "    sh run.sh\n\nThis builds `repro.c`, which needs only MPI and ScaLAPACK, and runs it on %s. %s\n",
        text_count((double)case_ranks(report), "rank").s,
        repro_can_judge(report, finding)
            ? "It exits 1 if the finding shows, 0 if not, and 2 if it could not be built or started."
            : "It runs the case and its checks; judging this finding takes miniscf itself, with the deck.");
}

static void add_disclosures(const Ticket *ticket, Text *text) {
    if (ticket->ompi_info) {
        text_add(text, "\n## From ompi_info\n");
        add_block(text, ticket->ompi_info);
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
    add_built(text, &block);
}

char *ticket_text(const Ticket *ticket) {
    const json_t *report = ticket->report, *finding = ticket->finding;
    Text text = {};
    const char *id = json_text_at(finding, "id"),
               *call = json_text_at(finding, json_object_get(finding, "routine") ? "routine" : "call");
    const bool in_scalapack =
        call[0] == 'p' || (streq(id, "library-error") && !call[0] && json_object_get(report, "watch"));
    text_add(&text, "# %s%s%s with %s\n\n## Expected\n\n%s\n", finding ? id : "A miniscf run",
             call[0] ? " in " : "", call,
             json_text_at(json_object_get(json_object_get(report, "stack"), in_scalapack ? "scalapack" : "mpi"),
                          "name"),
             expectation(id));
    if (streq(json_text_at(json_object_get(report, "deck"), "workspace"), "queried") &&
        json_number_at(json_object_get(report, "deck"), "lwork") == 0)
        text_add(&text,
                 "The solver's LWORK is what a workspace query (LWORK = -1) returned, with nothing added.\n");
    add_reproduction(report, finding, &text);
    if (ticket->caveat)
        text_add(&text, "%s\n", ticket->caveat);
    char *summary = report_text(report, false);
    text_add(&text, "\n## Observed\n");
    add_block(&text, summary);
    free(summary);
    if (json_object_get(json_object_get(report, "deck"), "workload") ||
        json_object_get(json_object_get(report, "watch"), "command"))
        add_command(report, &text);
    if (ticket->good)
        add_good_run(report, ticket->good, &text);
    add_system(report, &text);
    text_add(&text, "\n`report.html` has every MPI call by phase, and each rank's binding.\n");
    add_disclosures(ticket, &text);
    return text.data;
}
