/* One self-contained page for any report: findings, charts, then the text report. */
#include "diag/report/report.h"

static const char *const page_start =
    "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\"><meta name=\"viewport\" "
    "content=\"width=device-width\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
    "<style>body{font:15px/1.45 system-ui,sans-serif;color:#1a1a1a;background:#fff;max-width:920px;margin:2em "
    "auto;padding:0 1em}"
    "h1{font-size:1.35em}figure{margin:2em "
    "0}figcaption{font-weight:600}svg{width:100%;font-size:12px}.grid{stroke:#ddd}"
    ".baseline{fill:#d9f0e6}.failed{fill:#fbdcc8}.change{fill:#555}"
    "pre{font-size:13px;overflow-x:auto;background:#f6f6f6;padding:1em}"
    ".fault,.warning{border-left:5px solid #d55e00;background:#fdf1e8;padding:.6em 1em;margin:.7em 0}"
    ".warning{border-color:#e69f00;background:#fdf8ea}</style>\n";

static void print_element(const char *tag, const char *text, FILE *out) {
    fprintf(out, "<%s>", tag);
    report_print_markup(text, out);
    fprintf(out, "</%s>\n", tag);
}

void report_print_html(const json_t *report, const Record *record, FILE *out) {
    char *text = report_text(report, json_array_size(json_object_get(report, "by_rank")) <= 64);
    char *verdict = text_format("%.*s", (int)strcspn(text, "\n"), text);
    fputs(page_start, out);
    print_element("title", verdict, out);
    fputs("</head><body>\n", out);
    print_element("h1", verdict, out);
    print_element("p", json_text_at(report, "title"), out);
    const json_t *item;
    JSON_EACH (json_object_get(report, "findings"), item) {
        fprintf(out, "<div class=\"%s\">",
                streq(json_text_at(item, "severity"), "fault") ? "fault" : "warning");
        print_element("strong", json_text_at(item, "id"), out);
        print_element("div", json_text_at(item, "message"), out);
        print_element("em", json_text_at(item, "next"), out);
        fputs("</div>\n", out);
    }
    if (record) {
        Text time = {};
        report_describe_time(report, &time);
        print_element("p", time.length ? time.data : "", out);
        text_free(&time);
        report_print_run_charts(record, report, out);
    } else {
        report_print_study_charts(report, out);
    }
    print_element("pre", text, out);
    fputs("</body></html>\n", out);
    free(verdict);
    free(text);
}
