/* Charts as inline SVG, with no script. */
#ifndef MINISCF_CHART_H
#define MINISCF_CHART_H

#include "diag/base/json.h"

typedef struct {
    const char *title, *x_label, *y_label;
    bool logarithmic; /* both axes */
    bool from_zero;
    const json_t *x_names; /* if given, x counts these names from 0 */
    const json_t *marks;   /* from chart_mark */
} Chart;

typedef enum { MARK_BASELINE, MARK_FAILED, MARK_CHANGE } ChartMark;

/* Adds to the array `marks` one that stands across the chart at `x`, and shows `text` when pointed at. */
void chart_mark(json_t *marks, ChartMark kind, double x, const char *text);

/* Adds a point to the named line of `lines`, a JSON object. A name that starts with '~' is drawn dashed and
 * grey. */
void chart_add(json_t *lines, const char *name, double x, double y);

/* The same, with a whisker from `low` to `high` if both are numbers. */
void chart_add_spread(json_t *lines, const char *name, double x, double y, double low, double high);

/* Prints a line chart with a legend, and frees `lines`. */
void chart_print_lines(const Chart *chart, json_t *lines, FILE *out);

/* Prints horizontal bars, and frees `rows`: an object from each row's name to its two values, which `parts`
 * names. They lie end to end if `stacked`, else one above the other. With no second name, a row has one value.
 */
void chart_print_bars(const Chart *chart, const char *const parts[2], bool stacked, json_t *rows, FILE *out);

/* Opens and closes a figure of this height and CHART_WIDTH. */
enum { CHART_WIDTH = 900 };
void chart_open(const char *title, int height, FILE *out);
void chart_close(FILE *out);
void chart_text(double x, double y, const char *anchor, const char *text, FILE *out);

#endif
