#include "diag/findings/finding.h"

#include "diag/base/index.h"

#include <assert.h>

Finding *finding_add(Findings *findings, const char *id, Numbers ranks) {
    RESERVE(findings->items, findings->room, findings->count + 1);
    findings->items[findings->count] = (Finding){id, ranks};
    return &findings->items[findings->count++];
}

void finding_locate(Finding *finding, const char *phase, const char *call) {
    finding->phase = phrase_of("%s", phase ? phase : "");
    finding->call = phrase_of("%s", call ? call : "");
}

static void add_figure(Finding *finding, Figure figure) {
    assert(finding->figure_count < MOST_FIGURES);
    finding->figures[finding->figure_count++] = figure;
}

void finding_count(Finding *finding, const char *name, int64_t value) {
    add_figure(finding, (Figure){name, FIGURE_COUNT, (double)value});
}

void finding_real(Finding *finding, const char *name, double value) {
    add_figure(finding, (Figure){name, FIGURE_REAL, value});
}

void finding_flag(Finding *finding, const char *name, bool value) {
    add_figure(finding, (Figure){name, FIGURE_FLAG, value});
}

void finding_text(Finding *finding, const char *name, const char *text) {
    add_figure(finding, (Figure){name, FIGURE_TEXT, .text = phrase_of("%s", text ? text : "")});
}

void finding_counts(Finding *finding, const char *name, Numbers counts) {
    add_figure(finding, (Figure){name, FIGURE_COUNTS, .counts = counts});
}

static void free_finding(Finding *finding) {
    for (size_t i = 0; i < finding->position_count; i++) {
        free(finding->positions[i].open_call);
        numbers_free(&finding->positions[i].ranks);
    }
    for (size_t i = 0; i < finding->figure_count; i++)
        numbers_free(&finding->figures[i].counts);
    free(finding->positions);
    free(finding->at.open_call);
    numbers_free(&finding->ranks);
    text_free(&finding->message);
}

void findings_free(Findings *findings) {
    for (size_t i = 0; i < findings->count; i++)
        free_finding(&findings->items[i]);
    free(findings->items);
    *findings = (Findings){};
}
