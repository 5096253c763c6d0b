#include "diag/report/findings_json.h"

#include "diag/findings/findings.h"

static json_t *text_or_null(const char *text) {
    return text && text[0] ? text_json(text) : json_null();
}

static json_t *figure_json(const Figure *figure) {
    switch (figure->type) {
    case FIGURE_COUNT:
        return json_integer((json_int_t)figure->value);
    case FIGURE_FLAG:
        return json_boolean(figure->value != 0);
    case FIGURE_TEXT:
        return text_json(figure->text.s);
    case FIGURE_COUNTS:
        return numbers_json(&figure->counts);
    default:
        return number_json(figure->value);
    }
}

static json_t *evidence_json(const Position *position) {
    json_t *frames = json_array();
    for (const char *line = position->backtrace; *line; line += strcspn(line, "\n"), line += *line == '\n')
        json_array_append_new(frames, json_stringn(line, strcspn(line, "\n")));
    return json_pack("{s:s*, s:o}", "open_call", position->open_call, "backtrace", frames);
}

json_t *finding_json(const Finding *finding) {
    json_t *object =
        json_pack("{s:o, s:s, s:o, s:o, s:o, s:o, s:o}", "id", text_json(finding->id), "severity",
                  finding->warning ? "warning" : "fault", "message", text_json(finding->message.data), "next",
                  text_or_null(finding->next), "ranks", numbers_json(&finding->ranks), "phase",
                  text_or_null(finding->phase.s), "call", text_or_null(finding->call.s));
    if (finding->at.backtrace)
        json_object_update_new(object, evidence_json(&finding->at));
    for (size_t i = 0; i < finding->figure_count; i++)
        json_object_set_new(object, finding->figures[i].name, figure_json(&finding->figures[i]));
    for (size_t i = 0; i < finding->position_count; i++) {
        const Position *position = &finding->positions[i];
        json_t *item =
            json_pack("{s:s, s:o}", "position", position->place.s, "ranks", numbers_json(&position->ranks));
        json_object_update_new(item, evidence_json(position));
        json_array_append_new(json_list_at(object, "positions"), item);
    }
    return object;
}

json_t *study_finding_add(json_t *findings, StudyFinding finding, const char *format, ...) {
    Finding whole = {finding.id, .next = finding.next, .warning = in_word_list(finding_warnings, finding.id)};
    finding_locate(&whole, finding.phase, finding.call);
    va_list arguments;
    va_start(arguments, format);
    text_add_list(&whole.message, format, arguments);
    va_end(arguments);
    json_t *object = finding_json(&whole);
    text_free(&whole.message);
    json_array_append_new(findings, object);
    return object;
}

bool findings_have_fault(const json_t *findings) {
    return streq(json_text_at(json_array_get(findings, 0), "severity"), "fault");
}
