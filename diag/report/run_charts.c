/* The charts of one run. They are drawn from the record, since the JSON report sums over ranks. */
#include "diag/record/summary.h"
#include "diag/report/chart.h"
#include "diag/report/report.h"

#include <math.h>

static const double MIB = 1048576;
enum {
    NAMED_RANKS = 6,
    MAP_LEFT = 230,
    MAP_WIDTH = CHART_WIDTH - MAP_LEFT - 70,
    MAP_CELLS = 200,
    MAP_ROW = 18
};

static double rise_of(const Rank *rank) {
    return rank->head->sample_count ? (double)rank->samples[rank->head->sample_count - 1].resident -
                                          (double)rank->samples[0].resident
                                    : -HUGE_VAL;
}

/* The ranks that grew most get lines of their own; with more ranks, the extremes stand for the rest. */
static void print_memory(const Record *record, FILE *out) {
    json_t *lines = json_object();
    bool *named = text_calloc((size_t)record->rank_count, sizeof *named);
    const Rank *model = record->ranks;
    const bool by_clock = record->rank_count > 0 && model->head->samples_by_clock;
    for (int shown = 0; shown < NAMED_RANKS && shown < record->rank_count; shown++) {
        int64_t best = -1;
        for (int64_t i = 0; i < record->rank_count; i++)
            best = !named[i] && (best < 0 || rise_of(&record->ranks[i]) > rise_of(&record->ranks[best])) ? i
                                                                                                         : best;
        named[best] = true;
        model = &record->ranks[best];
        char *name = text_format("rank %lld on %s", (long long)model->head->rank, model->head->node.host);
        for (const StepSample *s = model->samples; s < model->samples + model->head->sample_count; s++)
            chart_add(lines, name, by_clock ? s->seconds : (double)s->step, (double)s->resident / MIB);
        free(name);
    }
    for (int64_t k = 0; record->rank_count > NAMED_RANKS && !by_clock && k < model->head->sample_count; k++) {
        Spread all = {};
        for (const Rank *rank = record->ranks; rank < record->ranks + record->rank_count; rank++)
            if (k < rank->head->sample_count && rank->samples[k].step == model->samples[k].step)
                spread_add(&all, (double)rank->samples[k].resident / MIB, 0);
        chart_add(lines, "~highest of all ranks", (double)model->samples[k].step, all.max);
        chart_add(lines, "~lowest of all ranks", (double)model->samples[k].step, all.min);
    }
    free(named);
    chart_print_lines(
        &(Chart){"Memory on the ranks that grew most", by_clock ? "seconds" : "step", "resident MiB"}, lines,
        out);
}

static bool is_leaf(const Summary *summary, const PhaseSummary *p) {
    const bool holds = p + 1 < summary->phases + summary->phase_count && starts_with(p[1].name, p->name) &&
                       p[1].name[strlen(p->name)] == '/';
    return !holds && !starts_with(p->name, "survey");
}

static void print_breakdown(const Summary *summary, FILE *out) {
    json_t *rows = json_object();
    for (const PhaseSummary *p = summary->phases; p < summary->phases + summary->phase_count; p++)
        if (is_leaf(summary, p))
            json_object_set_new(rows, p->name,
                                json_pack("[f, f]", spread_mean(&p->seconds) - spread_mean(&p->mpi_seconds),
                                          spread_mean(&p->mpi_seconds)));
    chart_print_bars(&(Chart){"Time by phase", "seconds, mean over ranks"},
                     (const char *const[]){"outside MPI", "in MPI"}, true, rows, out);
}

/* Waiting evens the ranks' times out, so the map shows the time outside MPI. */
static double own_seconds(const Rank *rank, const char *phase) {
    double seconds = 0;
    for (int64_t i = 0; i < rank->head->phase_count; i++)
        if (streq(rank->phases[i].name, phase)) {
            seconds = rank->phases[i].seconds;
            for (int64_t k = 0; k < rank->head->call_count; k++)
                seconds -= rank->calls[k].phase == i ? rank->calls[k].seconds : 0;
        }
    return seconds;
}

static void print_map_row(const Rank *const *ranks, int64_t count, const char *phase, int y, FILE *out) {
    const int64_t cells = count < MAP_CELLS ? count : MAP_CELLS;
    double values[MAP_CELLS] = {}, highest = 0;
    for (int64_t i = 0; i < count; i++)
        highest = fmax(highest, values[i * cells / count] =
                                    fmax(values[i * cells / count], own_seconds(ranks[i], phase)));
    chart_text(MAP_LEFT - 8, y + 12, "end", phase, out);
    for (int64_t cell = 0; cell < cells && highest > 0; cell++)
        fprintf(out, "<rect x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"%d\" fill=\"hsl(205,80%%,%.0f%%)\"/>",
                MAP_LEFT + (double)cell * MAP_WIDTH / (double)cells, y, MAP_WIDTH / (double)cells + 0.5,
                MAP_ROW - 2, 97 - 70 * values[cell] / highest);
    chart_text(MAP_LEFT + MAP_WIDTH + 6, y + 12, "start", text_seconds(highest).s, out);
}

static void print_map(const Summary *summary, FILE *out) {
    const int64_t count = summary->record->rank_count;
    int rows = 0, y = 22;
    for (const PhaseSummary *p = summary->phases; p < summary->phases + summary->phase_count; p++)
        rows += is_leaf(summary, p);
    if (rows == 0)
        return;
    chart_open("Time outside MPI by rank and phase, grouped by host", y + rows * MAP_ROW + 30, out);
    for (const PhaseSummary *p = summary->phases; p < summary->phases + summary->phase_count; p++)
        if (is_leaf(summary, p))
            print_map_row(summary->by_host, count, p->name, (y += MAP_ROW) - MAP_ROW, out);
    double free_from = 0;
    for (int64_t i = 0; i < count; i++) {
        const char *host = summary->by_host[i]->head->node.host;
        const double x = MAP_LEFT + (double)i * MAP_WIDTH / (double)count;
        if ((i > 0 && streq(host, summary->by_host[i - 1]->head->node.host)) || x < free_from)
            continue;
        fprintf(out, "<path stroke=\"#000\" d=\"M%.1f 6V%d\"/>", x, y);
        chart_text(x + 3, 16, "start", host, out);
        free_from = x + 7.5 * (double)strlen(host) + 4;
    }
    chart_text(MAP_LEFT + MAP_WIDTH / 2.0, y + 18, "middle",
               "ranks; white is 0, and the darkest is the row's highest, given at its right", out);
    chart_close(out);
}

/* On the rank that grew most. */
static void print_owners(const Record *record, FILE *out) {
    const Rank *worst = record->ranks;
    if (record->rank_count == 0)
        return;
    for (const Rank *rank = record->ranks; rank < record->ranks + record->rank_count; rank++)
        worst = rise_of(rank) > rise_of(worst) ? rank : worst;
    const bool by_clock = worst->head->samples_by_clock;
    json_t *lines = json_object();
    for (const OwnerEntry *owner = worst->owners; owner < worst->owners + worst->head->owner_count; owner++) {
        char *name = text_format("%s%s", owner->library[0] ? owner->library : "unnamed",
                                 owner->shared_pages ? ", shared segments" : "");
        const bool is_new = !json_object_get(lines, name);
        for (int64_t k = 0; is_new && k < worst->head->sample_count; k++)
            chart_add(lines, name, by_clock ? worst->samples[k].seconds : (double)worst->samples[k].step,
                      (double)owner->bytes[k] / MIB);
        free(name);
    }
    chart_print_lines(
        &(Chart){phrase_of("Memory of the owners that grew, on rank %lld", (long long)worst->head->rank).s,
                 by_clock ? "seconds" : "step", "MiB", .from_zero = true},
        lines, out);
}

static void print_peaks(const Summary *summary, FILE *out) {
    json_t *rows = json_object();
    for (const PhaseSummary *p = summary->phases; p < summary->phases + summary->phase_count; p++)
        if (is_leaf(summary, p))
            json_object_set_new(rows, p->name, json_pack("[f]", p->peak_bytes.max / MIB));
    chart_print_bars(&(Chart){"Peak memory by phase", "MiB on the fullest rank"}, (const char *const[2]){},
                     true, rows, out);
}

static void print_sizes(const json_t *table, FILE *out) {
    json_t *lines = json_object();
    const json_t *row;
    JSON_EACH (table, row) {
        chart_add(lines, "mean over ranks", json_number_at(row, "bytes"), json_number_at(row, "t_avg_usec"));
        chart_add(lines, "slowest rank", json_number_at(row, "bytes"), json_number_at(row, "t_max_usec"));
    }
    chart_print_lines(&(Chart){"Time by message size", "bytes", "microseconds", true}, lines, out);
}

void report_print_run_charts(const Record *record, const json_t *report, FILE *out) {
    Summary summary = summary_of(record);
    print_sizes(json_object_get(json_object_get(report, "result"), "table"), out);
    print_memory(record, out);
    print_owners(record, out);
    print_breakdown(&summary, out);
    print_peaks(&summary, out);
    print_map(&summary, out);
    summary_free(&summary);
}
