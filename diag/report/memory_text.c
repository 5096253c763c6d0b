/* What the text reports say of memory, whether or not it led to a finding. */
#include "diag/probe/growth.h"
#include "diag/report/report.h"

#include <math.h>

static const double MIB = 1048576;
enum { OWNERS_IN_A_LINE = 4, OWNERS_IN_A_TABLE = 12, MOST_COLUMNS = 6 };

static void print_footprint(const json_t *report, FILE *out) {
    const json_t *steady = json_object_get(json_object_get(report, "footprint"), "steady"), *bytes;
    Text text = {};
    if (!steady)
        return;
    text_add(&text, "%s on all ranks, with shared pages counted once: ",
             text_bytes(json_number_at(steady, "total")).s);
    if (!json_object_get(report, "watch"))
        text_add(&text, "our arrays %s, workspace %s, other ", text_bytes(json_number_at(steady, "arrays")).s,
                 text_bytes(json_number_at(steady, "workspace")).s);
    text_add(&text, "heap %s, shared %s, code %s; %s pinned",
             text_bytes(json_number_at(steady, "other_heap")).s, text_bytes(json_number_at(steady, "shared")).s,
             text_bytes(json_number_at(steady, "code")).s, text_bytes(json_number_at(steady, "pinned")).s);
    report_print_line(out, "memory", &text);
    const char *name;
    int shown = 0;
    json_object_foreach (json_object_get(report, "memory_owners"), name, bytes) {
        if (shown++ < OWNERS_IN_A_LINE)
            text_add(&text, "%s%s %s", text.length ? ", " : "", name, text_bytes(json_number_value(bytes)).s);
    }
    report_print_line(out, "owners", &text);
}

static bool has_growth(const json_t *report) {
    const json_t *finding;
    JSON_EACH (json_object_get(report, "findings"), finding) {
        if (streq(json_text_at(finding, "id"), "memory-growth"))
            return true;
    }
    return false;
}

static double item(const json_t *trend, const char *name, size_t at) {
    return json_number_value(json_array_get(json_object_get(trend, name), at));
}

/* Warm-up is left out, and a healthy run gives a range: its first and last values would read like a leak. */
static void print_trend(const json_t *report, FILE *out) {
    const json_t *trend = json_object_get(report, "memory_trend");
    const size_t count = json_array_size(json_object_get(trend, "steps")), warm = count / 4;
    const bool blind =
        json_is_false(json_object_get(trend, "allocations_seen")) && item(trend, "threads", 0) > 0;
    double least = HUGE_VAL, most = 0;
    for (size_t i = warm; i < count; i++) {
        least = fmin(least, item(trend, "resident_bytes", i));
        most = fmax(most, item(trend, "resident_bytes", i));
    }
    Text text = {};
    if (count == 0)
        return;
    if (blind && json_is_false(json_object_get(trend, "resident_judged")))
        text_add(&text, "leaks were not looked for: valgrind or a sanitizer has taken malloc over, and has a "
                        "leak check of its own");
    else if (has_growth(report))
        text_add(&text, "rank %.0f went from %s to %s after warm-up", json_number_at(trend, "rank"),
                 text_bytes(item(trend, "resident_bytes", warm)).s, text_bytes(most).s);
    else if (count < GROWTH_LEAST_SAMPLES)
        text_add(&text, "too short to judge: a small leak needs %d steps to show", GROWTH_LEAST_SAMPLES);
    else if (least > 0.98 * most)
        text_add(&text, "no leak seen; after warm-up rank %.0f stayed near %s", json_number_at(trend, "rank"),
                 text_bytes(most).s);
    else
        text_add(&text, "no leak seen; after warm-up rank %.0f stayed within %s and %s",
                 json_number_at(trend, "rank"), text_bytes(least).s, text_bytes(most).s);
    report_print_line(out, "trend", &text);
}

void report_print_memory(const json_t *report, FILE *out) {
    print_footprint(report, out);
    print_trend(report, out);
}

void report_print_owner_changes(const json_t *point, FILE *out) {
    const json_t *owners = json_object_get(point, "memory_owners"), *owner;
    double rest = 0;
    JSON_EACH (owners, owner) {
        const double base = json_number_at(owner, "base") / MIB, new = json_number_at(owner, "new") / MIB;
        if (owner_index == 0)
            fprintf(out, "%-52s%11s%11s\n", "MiB on all ranks, by owner", "base", "new");
        if (owner_index < OWNERS_IN_A_TABLE && fabs(new - base) >= 0.05)
            fprintf(out, "  %-50.50s%11.1f%11.1f%+9.1f\n", json_text_at(owner, "name"), base, new, new - base);
        else
            rest += new - base;
    }
    if (json_array_size(owners) == 0)
        return;
    fprintf(out, "  %-72s%+9.1f\n", "other owners (--format json has all)", rest);
    fprintf(out, "  %-72s%+9.1f\n", "no owner: stacks, and what was allocated before MPI_Init",
            json_number_at(point, "unowned_change") / MIB);
}

/* Of the first series of points, each with other ranks on a node than the one before. */
void report_print_owner_scaling(const json_t *points, FILE *out) {
    const json_t *columns[MOST_COLUMNS], *point, *bytes;
    size_t count = 0;
    JSON_EACH (points, point) {
        if (json_object_size(json_object_get(point, "memory_owners")) > 0 &&
            (count == 0 ||
             (streq(json_text_at(point, "series"), json_text_at(columns[0], "series")) &&
              json_number_at(point, "ranks_per_node") != json_number_at(columns[count - 1], "ranks_per_node"))))
            columns[count < MOST_COLUMNS ? count++ : count - 1] = point;
    }
    if (count < 2)
        return;
    fprintf(out, "\n%-46s", "MiB on a node, by owner; its ranks are");
    for (size_t i = 0; i < count; i++)
        fprintf(out, "%9.3g", json_number_at(columns[i], "ranks_per_node"));
    const char *name;
    int shown = 0;
    json_object_foreach (json_object_get(columns[count - 1], "memory_owners"), name, bytes) {
        if (shown++ == OWNERS_IN_A_TABLE)
            break;
        fprintf(out, "\n  %-44.44s", name);
        for (size_t i = 0; i < count; i++)
            fprintf(out, "%9.1f",
                    json_number_at(json_object_get(columns[i], "memory_owners"), name) /
                        json_number_at(columns[i], "nodes") / MIB);
    }
    fputc('\n', out);
}
