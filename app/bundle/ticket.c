#include "app/bundle/ticket.h"

#include "diag/report/report.h"
#include "diag/study/studies.h"

#include <math.h>

enum { FRAMES_SHOWN = 12 };

static const char *library_name(const json_t *report, const char *library) {
    return json_text_at(json_object_get(json_object_get(report, "stack"), library), "name");
}

/* Whose code the evidence points to, or NULL. A routine of ScaLAPACK's may fail because of the BLAS or MPI
 * under it. */
static const char *party_of(const json_t *report, const Symptom *symptom) {
    const char *call = symptom_outermost(symptom), *source = symptom->source.s;
    if (source[0])
        return streq(source, "mpi")                      ? library_name(report, "mpi")
               : in_word_list("library preload", source) ? symptom->library.s
                                                         : nullptr;
    if (starts_with(call, "MPI_") || symptom->setting.s[0])
        return library_name(report, "mpi");
    if (starts_with(call, "elpa_"))
        return "ELPA";
    return call[0] ? library_name(report, "scalapack") : nullptr;
}

static double footprint_of(const json_t *report) {
    json_t *launch = study_launch(report);
    const double total = json_number_at(json_object_get(launch, "footprint"), "total");
    json_decref(launch);
    return total;
}

static void add_title(const Ticket *ticket, const Symptom *symptom, Text *text) {
    const char *party = party_of(ticket->report, symptom),
               *call = symptom->sign == SIGN_GROWTH && symptom->call.s[0] ? symptom->call.s
                                                                          : symptom_outermost(symptom),
               *does = finding_kind(symptom->id.s).symptom;
    if (ticket->finding && does)
        text_add(text, "# %s%s%s %s\n", party ? party : "", party ? ": " : "", call[0] ? call : "A run", does);
    else if (ticket->finding)
        text_add(text, "# %s%s%s\n", party ? party : "", party ? ": " : "", symptom->id.s);
    else if (ticket->comparison && footprint_of(ticket->good) > 0)
        text_add(text, "# The same work holds %s with %s, and %s with %s\n",
                 text_bytes(footprint_of(ticket->report)).s, library_name(ticket->report, "mpi"),
                 text_bytes(footprint_of(ticket->good)).s, library_name(ticket->good, "mpi"));
    else
        text_add(text, "# A run with %s, and no finding\n", library_name(ticket->report, "mpi"));
    text_add(text, "\n");
    if (party)
        text_add(text, "To the maintainers of %s. ", party);
    if (party && !symptom->source.s[0] && symptom_outermost(symptom)[0] == 'p')
        text_add(text,
                 "The routine runs on the BLAS and MPI named below, so the cause may lie in one of those. ");
    text_add(text, "This was written by miniscf, a tool that makes calls to MPI and ScaLAPACK, or watches a "
                   "program's, and checks "
                   "their answers, time and memory.\n");
}

static void add_side(const char *name, const json_t *report, Text *block) {
    const json_t *finding = json_array_get(json_object_get(report, "findings"), 0), *rank;
    double peak = 0;
    JSON_EACH (json_object_get(report, "by_rank"), rank) {
        peak = fmax(peak, json_number_at(rank, "peak_bytes"));
    }
    text_add(block, "%s: %s; %s; %s\n  %s; took %s; the fullest rank's peak was %s\n", name,
             library_name(report, "mpi"), json_text_at(report, "title"),
             text_count(json_number_at(report, "ranks"), "rank").s,
             finding ? json_text_at(finding, "id") : "no finding",
             text_seconds(json_number_at(report, "seconds")).s, text_bytes(peak).s);
}

static void add_difference(const Ticket *ticket, Text *text) {
    json_t *bad_side = study_launch(ticket->report), *good_side = study_launch(ticket->good), *item;
    json_t *changes =
        compare_members(json_object_get(good_side, "software"), json_object_get(bad_side, "software"));
    Text block = {};
    text_add(text, "\n## The difference between two runs\n\nThe records are in `good/` and `record/`.%s\n",
             ticket->comparison
                 ? " In the table, base is the good run."
                 : " They are of unlike cases, so their figures cannot be set against each other.");
    add_side("The good run", ticket->good, &block);
    add_side("The bad run", ticket->report, &block);
    JSON_EACH (changes, item) {
        text_add(&block, "%s: '%s' in the good run, '%s' in the bad one\n", json_text_at(item, "name"),
                 json_text_at(item, "base"), json_text_at(item, "new"));
    }
    ticket_add_built(text, &block);
    FILE *memory = text_stream(&block.data, &block.length);
    report_print_owner_changes(json_array_get(json_object_get(ticket->comparison, "points"), 0), memory);
    fclose(memory);
    if (block.length)
        ticket_add_block(text, block.data);
    text_free(&block);
    json_decref(changes);
    json_decref(good_side);
    json_decref(bad_side);
}

/* Frames of the tool itself mean nothing to the reader. */
static void add_frames(const json_t *place, Text *block) {
    const json_t *frame;
    int shown = 0;
    if (json_text_at(place, "open_call")[0])
        text_add(block, "  in %s\n", json_text_at(place, "open_call"));
    JSON_EACH (json_object_get(place, "backtrace"), frame) {
        if (json_is_string(frame) && !strstr(json_string_value(frame), "(miniscf)") && shown++ < FRAMES_SHOWN)
            text_add(block, "    %s\n", json_string_value(frame));
    }
}

static void add_backtraces(const json_t *finding, Text *text) {
    const json_t *position;
    Text block = {};
    JSON_EACH (json_object_get(finding, "positions"), position) {
        text_add(&block, "%s:\n", text_ranks(json_object_get(position, "ranks")).s);
        add_frames(position, &block);
    }
    if (!block.length)
        add_frames(finding, &block);
    if (!block.length)
        return;
    text_add(text, "\n%s, innermost frame first:\n",
             json_object_get(finding, "positions") ? "Where the ranks stood"
             : json_object_get(finding, "source")  ? "Where the memory is allocated"
                                                   : "Where it happened");
    ticket_add_built(text, &block);
}

static void add_observed(const Ticket *ticket, const Symptom *symptom, Text *text) {
    const char *expected = finding_kind(symptom->id.s).expected, *calls = ticket->reproducer->calls_at_fault;
    char *wrapped = nullptr;
    size_t length = 0;
    FILE *memory = text_stream(&wrapped, &length);
    text_print_wrapped(memory, "", 0, json_text_at(ticket->finding, "message"));
    fclose(memory);
    text_add(text, "\n## Observed\n");
    ticket_add_block(text, wrapped);
    free(wrapped);
    if (calls) {
        text_add(text, "\nThe call, with its arguments:\n");
        ticket_add_block(text, calls);
    }
    if (ticket->reproducer->repro.queries)
        text_add(text,
                 "\nEach workspace has the size that a query (LWORK = -1) returned, with nothing added.\n");
    add_backtraces(ticket->finding, text);
    text_add(text, "\n## Expected\n\n%s\n",
             expected ? expected : "The case runs to its end, with every check passed and no finding.");
}

static void add_reproduction(const Ticket *ticket, Text *text) {
    const Reproducer *reproducer = ticket->reproducer;
    const Repro *repro = &reproducer->repro;
    const char *confirmed = json_text_at(json_object_get(ticket->report, "shrink"), "confirmed");
    const Phrase where = phrase_of(
        "%s%s", text_count((double)reproducer->ranks, "rank").s,
        reproducer->placement.count > 1 ? phrase_of(" across %zu nodes", reproducer->placement.count).s : "");
    text_add(text, "\n## To reproduce\n\n");
    if (!repro->source && !reproducer->runs_deck && !reproducer->has_list)
        return text_add(text, "There is no reproducer: %s.\n", repro->reason.s);
    text_add(text, "    sh run.sh\n\n");
    if (repro->source)
        text_add(text,
                 "This builds `repro.c`, which needs only MPI%s, and runs it on %s. A right run prints "
                 "\"PASSED: %s\".%s\n",
                 repro->needs_elpa        ? ", ScaLAPACK and ELPA"
                 : repro->needs_scalapack ? " and ScaLAPACK"
                                          : "",
                 where.s, repro->passed.s, ticket->finding ? " The fault prints FAULT, and exits 1." : "");
    else
        text_add(text,
                 "There is no stand-alone program, since %s. This runs `%s` on %s with miniscf, which must be "
                 "built on the stack under test.\n",
                 repro->reason.s, reproducer->runs_deck ? "case.deck" : CASE_CALLS, where.s);
    if (ticket->finding && !reproducer->is_proved && (repro->source || !reproducer->runs_deck))
        text_add(text, "These are the run's calls on generated data. They have not been seen to show the fault "
                       "in that form.\n");
    else if (confirmed[0])
        text_add(text, "Under miniscf this case showed the fault in %s launches.\n", confirmed);
    if (reproducer->lacks_preload)
        text_add(text, "The run had a library in `LD_PRELOAD`, which is not included.\n");
    if (ticket->caveat)
        text_add(text, "%s\n", ticket->caveat);
}

static void add_passing(const json_t *report, Text *text) {
    const json_t *passing;
    Text block = {};
    JSON_EACH (json_object_get(json_object_get(report, "shrink"), "passing"), passing) {
        text_add(&block, "%s\n", json_is_string(passing) ? json_string_value(passing) : "");
    }
    if (!block.length)
        return;
    text_add(text,
             "\n## Tried, and passed\n\nThese cases ended well, on the same stack. The nearest come first.\n");
    ticket_add_built(text, &block);
}

/* The settings are from miniscf's own files, and tell nothing of the site. */
static void add_workarounds(const json_t *tuning, Text *text) {
    const json_t *cure;
    Text block = {};
    JSON_EACH (json_object_get(tuning, "cures"), cure) {
        text_add(&block, "%s\n", json_text_at(cure, "label"));
    }
    text_add(text, "\n## Workarounds\n\n%s\n",
             block.length ? "The fault goes with any one of these lines of settings:"
                          : "None is known. A search among the library's settings ended with:");
    if (!block.length)
        text_add(&block, "%s", json_text_at(tuning, "verdict"));
    ticket_add_built(text, &block);
}

char *ticket_text(const Ticket *ticket) {
    const Symptom symptom = symptom_of(ticket->finding);
    Text text = {};
    add_title(ticket, &symptom, &text);
    if (ticket->good)
        add_difference(ticket, &text);
    if (ticket->finding)
        add_observed(ticket, &symptom, &text);
    add_reproduction(ticket, &text);
    add_passing(ticket->report, &text);
    if (ticket->tuning)
        add_workarounds(ticket->tuning, &text);
    ticket_add_system(ticket, &text);
    return text.data;
}
