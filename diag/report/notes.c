/* The lines of the text report that sum up what was measured, whether or not it led to a finding. */
#include "diag/record/summary.h"
#include "diag/report/report.h"

enum { MOST_GROUPS = 6, MOST_CALLS_SHOWN = 4 };

/* Where each rank of an unfinished run is, or last was. Ranks in the same place share a line. */
static void print_positions(const json_t *report, FILE *out) {
    json_t *groups = json_object(), *ranks;
    const json_t *rank;
    JSON_EACH (json_object_get(report, "by_rank"), rank) {
        if (!json_object_get(rank, "position"))
            continue;
        char *place = text_format("%s, %s", json_text_at(rank, "state"), json_text_at(rank, "position"));
        json_array_append(json_list_at(groups, place), json_object_get(rank, "rank"));
        free(place);
    }
    const char *place;
    size_t printed = 0;
    Text text = {};
    json_object_foreach (groups, place, ranks) {
        if (printed < MOST_GROUPS)
            text_add(&text, "%s: %s", text_ranks(ranks).s, place);
        else if (printed == MOST_GROUPS)
            text_add(&text, "and %zu more places (see --format json)", json_object_size(groups) - printed);
        report_print_line(out, printed++ ? "" : "last", &text);
    }
    json_decref(groups);
    const double missing =
        json_number_at(report, "ranks") - (double)json_array_size(json_object_get(report, "by_rank"));
    if (missing > 0)
        text_add(&text,
                 "no journal of %s is here. If the folder is local to each node, copy their node-*.bin files "
                 "into it",
                 text_count(missing, "rank").s);
    report_print_line(out, "missing", &text);
}

/* The dearest functions over the workload's phases. */
static void print_calls(const json_t *report, FILE *out) {
    json_t *totals = json_object();
    const json_t *call;
    JSON_EACH (json_object_get(report, "mpi"), call) {
        const char *name = json_text_at(call, "call");
        if (phase_is_work(json_text_at(call, "phase")))
            json_object_set_new(totals, name,
                                number_json(json_number_at(totals, name) +
                                            json_number_at(json_object_get(call, "seconds"), "mean")));
    }
    Text text = {};
    for (int shown = 0; shown < MOST_CALLS_SHOWN && json_object_size(totals) > 0; shown++) {
        const char *dearest = json_largest(totals);
        text_add(&text, "%s%s %s", shown ? ", " : "", dearest, text_seconds(json_number_at(totals, dearest)).s);
        json_object_del(totals, dearest);
    }
    report_print_line(out, "MPI", &text);
    json_decref(totals);
}

static void print_settings(const json_t *report, FILE *out) {
    json_t *states = json_object(), *names;
    const json_t *setting;
    JSON_EACH (json_object_get(report, "settings"), setting) {
        json_array_append(json_list_at(states, json_text_at(setting, "state")),
                          json_object_get(setting, "name"));
    }
    Text text = {};
    const char *state;
    json_object_foreach (states, state, names)
        text_add(&text, "%s%s: %s", text.length ? "; " : "", state, text_names(names).s);
    report_print_line(out, "settings", &text);
    json_decref(states);
    const json_t *bits = json_object_get(report, "reproducible");
    if (json_is_true(json_object_get(bits, "across_ranks")) &&
        !json_is_false(json_object_get(bits, "across_steps")))
        text_add(&text, "the same on every rank%s; digest %s",
                 json_object_get(bits, "across_steps") ? " and in every repeat" : "",
                 json_text_at(json_object_get(report, "result"), "digest"));
    report_print_line(out, "bits", &text);
}

static void print_shrink(const json_t *shrink, FILE *out) {
    Text text = {};
    if (shrink)
        text_add(&text, "from %s, in %.0f trials%s, to %s (shown in %s runs)", json_text_at(shrink, "from"),
                 json_number_at(shrink, "trials"),
                 json_is_true(json_object_get(shrink, "out_of_time")) ? " until time ran out" : "",
                 json_text_at(shrink, "case"), json_text_at(shrink, "confirmed"));
    report_print_line(out, "shrunk", &text);
    const json_t *passing;
    JSON_EACH (json_object_get(shrink, "passing"), passing) {
        if (passing_index < 3 && json_is_string(passing))
            text_print_wrapped(out, passing_index ? "" : "passes", 9, json_string_value(passing));
    }
}

void report_print_notes(const json_t *report, FILE *out) {
    print_shrink(json_object_get(report, "shrink"), out);
    print_positions(report, out);
    report_print_memory(report, out);
    print_calls(report, out);
    print_settings(report, out);
}
