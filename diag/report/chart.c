#include "diag/report/chart.h"

#include "diag/report/report.h"

#include <math.h>

/* Okabe and Ito's palette, which stays distinct under colour blindness. */
static const char *const colours[] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                      "#e69f00", "#56b4e9", "#000000"};
enum {
    COLOURS = sizeof colours / sizeof colours[0],
    LEFT = 70,
    RIGHT = CHART_WIDTH - 30,
    TOP = 12,
    BOTTOM = 270,
    ROW = 18,
    LEGEND_MOST = 21
};

typedef struct {
    double low, high, step; /* as base-2 logarithms on a logarithmic axis */
    double from, to;        /* pixels */
    bool logarithmic;
} Axis;

static Axis axis_over(double low, double high, bool logarithmic, double from, double to) {
    if (logarithmic) {
        low = floor(log2(low));
        high = fmax(ceil(log2(high)), low + 1);
        const double octaves = ceil((high - low) / 8);
        return (Axis){low, low + octaves * ceil((high - low) / octaves), octaves, from, to, true};
    }
    const double span = high > low ? high - low : fmax(fabs(high), 1), unit = pow(10, floor(log10(span / 5)));
    const double step = unit * (span / unit > 40 ? 10 : span / unit > 16 ? 5 : span / unit > 8 ? 2 : 1);
    return (Axis){
        floor(low / step) * step, fmax(ceil(high / step), floor(low / step) + 1) * step, step, from, to, false};
}

static double place(const Axis *axis, double value) {
    return axis->from + (axis->to - axis->from) * ((axis->logarithmic ? log2(value) : value) - axis->low) /
                            (axis->high - axis->low);
}

void chart_open(const char *title, int height, FILE *out) {
    fputs("<figure><figcaption>", out);
    report_print_markup(title, out);
    fprintf(out, "</figcaption><svg role=\"img\" viewBox=\"0 0 %d %d\">\n", CHART_WIDTH, height);
}

void chart_close(FILE *out) {
    fputs("</svg></figure>\n", out);
}

void chart_text(double x, double y, const char *anchor, const char *text, FILE *out) {
    fprintf(out, "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"%s\">", x, y, anchor);
    report_print_markup(text, out);
    fputs("</text>\n", out);
}

/* Grid lines from `start` to `end` across the axis, with their values. */
static void print_ticks(const Axis *axis, bool horizontal, double start, double end, FILE *out) {
    for (int i = 0; i < 20 && axis->low + i * axis->step <= axis->high + axis->step / 2; i++) {
        const double value = axis->logarithmic ? exp2(axis->low + i * axis->step) : axis->low + i * axis->step,
                     at = place(axis, value);
        char number[32];
        snprintf(number, sizeof number, axis->logarithmic && value < 1 ? "%.2g" : "%.7g", value);
        fprintf(out, "<path class=\"grid\" d=\"M%.1f %.1f%c%.1f\"/>", horizontal ? at : start,
                horizontal ? start : at, horizontal ? 'V' : 'H', end);
        chart_text(horizontal ? at : start - 6, horizontal ? end + 16 : at + 4, horizontal ? "middle" : "end",
                   number, out);
    }
}

static void print_key(int index, int columns, double top, const char *colour, const char *name, FILE *out) {
    const int row = index / columns;
    const double x = LEFT + (double)(index % columns) * (RIGHT - LEFT) / columns, y = top + row * ROW;
    fprintf(out, "<rect x=\"%.0f\" y=\"%.0f\" width=\"14\" height=\"8\" fill=\"%s\"/>", x, y - 8, colour);
    chart_text(x + 20, y, "start", name, out);
}

void chart_add(json_t *lines, const char *name, double x, double y) {
    if (isfinite(x) && isfinite(y))
        json_array_append_new(json_list_at(lines, name), json_pack("[f, f]", x, y));
}

void chart_add_spread(json_t *lines, const char *name, double x, double y, double low, double high) {
    if (isfinite(x) && isfinite(y) && isfinite(low) && isfinite(high))
        json_array_append_new(json_list_at(lines, name), json_pack("[f, f, f, f]", x, y, low, high));
    else
        chart_add(lines, name, x, y);
}

void chart_mark(json_t *marks, ChartMark kind, double x, const char *text) {
    json_array_append_new(marks, json_pack("[f, i, o]", x, kind, text_json(text)));
}

static double coordinate(const json_t *point, size_t which) {
    return json_number_value(json_array_get(point, which));
}

static bool drawable(const Chart *chart, const json_t *point) {
    return !chart->logarithmic || (coordinate(point, 0) > 0 && coordinate(point, 1) > 0);
}

static void print_marks(const json_t *marks, const Axis *axis, FILE *out) {
    static const char *const classes[] = {
        [MARK_BASELINE] = "baseline", [MARK_FAILED] = "failed", [MARK_CHANGE] = "change"};
    const double step = fmin(place(axis, 1) - place(axis, 0), 40);
    const json_t *mark;
    JSON_EACH (marks, mark) {
        const ChartMark kind = (ChartMark)coordinate(mark, 1);
        const double width = kind == MARK_CHANGE ? 3 : step, left = place(axis, coordinate(mark, 0)) - step / 2;
        fprintf(out, "<rect class=\"%s\" x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"%d\"><title>",
                classes[kind], left, TOP, width, BOTTOM - TOP);
        report_print_markup(json_string_value(json_array_get(mark, 2)), out);
        fputs("</title></rect>\n", out);
    }
}

static void print_names(const json_t *names, const Axis *axis, FILE *out) {
    enum { MOST_NAMES = 8, DATE_LETTERS = 10 };
    const size_t count = json_array_size(names), stride = (count + MOST_NAMES - 1) / MOST_NAMES;
    for (size_t i = 0; i < count; i += stride) {
        fprintf(out, "<path class=\"grid\" d=\"M%.1f %dV%d\"/>", place(axis, (double)i), TOP, BOTTOM);
        chart_text(place(axis, (double)i), BOTTOM + 16, "middle",
                   phrase_of("%.*s", DATE_LETTERS, json_string_value(json_array_get(names, i))).s, out);
    }
}

static void print_line(const Chart *chart, const json_t *line, const Axis axes[2], const char *colour,
                       bool dashed, FILE *out) {
    const json_t *point;
    fprintf(out, "<polyline fill=\"none\" stroke-width=\"2\" stroke=\"%s\"%s points=\"", colour,
            dashed ? " stroke-dasharray=\"6 4\"" : "");
    JSON_EACH (line, point) {
        if (drawable(chart, point))
            fprintf(out, "%.1f,%.1f ", place(&axes[0], coordinate(point, 0)),
                    place(&axes[1], coordinate(point, 1)));
    }
    fputs("\"/>\n", out);
    JSON_EACH (line, point) {
        if (json_array_size(point) > 2)
            fprintf(out, "<path class=\"spread\" stroke=\"%s\" d=\"M%.1f %.1fV%.1f\"/>", colour,
                    place(&axes[0], coordinate(point, 0)), place(&axes[1], coordinate(point, 2)),
                    place(&axes[1], coordinate(point, 3)));
    }
    JSON_EACH (json_array_size(line) <= 30 && !dashed ? line : nullptr, point) {
        if (drawable(chart, point))
            fprintf(out, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"3\" fill=\"%s\"/>",
                    place(&axes[0], coordinate(point, 0)), place(&axes[1], coordinate(point, 1)), colour);
    }
}

void chart_print_lines(const Chart *chart, json_t *lines, FILE *out) {
    double low[2] = {HUGE_VAL, chart->from_zero ? 0 : HUGE_VAL}, high[2] = {-HUGE_VAL, -HUGE_VAL};
    const json_t *line, *point;
    const char *name;
    size_t longest = 0;
    json_object_foreach (lines, name, line) {
        longest = strlen(name) > longest ? strlen(name) : longest;
        JSON_EACH (line, point) {
            for (size_t d = 0; d < json_array_size(point) && drawable(chart, point); d++) {
                low[d > 0] = fmin(low[d > 0], coordinate(point, d));
                high[d > 0] = fmax(high[d > 0], coordinate(point, d));
            }
        }
    }
    if (high[0] >= low[0]) {
        const int columns = longest > 52   ? 1
                            : longest > 32 ? 2
                                           : 3,
                  keys = (int)fmin((double)json_object_size(lines), LEGEND_MOST);
        const Axis axes[2] = {chart->x_names
                                  ? (Axis){-0.5, (double)json_array_size(chart->x_names) - 0.5, 1, LEFT, RIGHT}
                                  : axis_over(low[0], high[0], chart->logarithmic, LEFT, RIGHT),
                              axis_over(low[1], high[1], chart->logarithmic, BOTTOM, TOP)};
        chart_open(chart->title, BOTTOM + 50 + (keys + columns - 1) / columns * ROW, out);
        print_marks(chart->marks, &axes[0], out);
        if (chart->x_names)
            print_names(chart->x_names, &axes[0], out);
        else
            print_ticks(&axes[0], true, TOP, BOTTOM, out);
        print_ticks(&axes[1], false, LEFT, RIGHT, out);
        chart_text((LEFT + RIGHT) / 2.0, BOTTOM + 34, "middle", chart->x_label, out);
        fputs("<g transform=\"rotate(-90)\">", out);
        chart_text(-(TOP + BOTTOM) / 2.0, 14, "middle", chart->y_label, out);
        fputs("</g>", out);
        int index = 0;
        json_object_foreach (lines, name, line) {
            const char *colour = name[0] == '~' ? "#888888" : colours[index % COLOURS];
            print_line(chart, line, axes, colour, name[0] == '~', out);
            if (index < keys)
                print_key(index, columns, BOTTOM + 56, colour, name + (name[0] == '~'), out);
            index++;
        }
        chart_close(out);
    }
    json_decref(lines);
}

void chart_print_bars(const Chart *chart, const char *const parts[2], bool stacked, json_t *rows, FILE *out) {
    enum { LEAST_LEFT = 230, MOST_LETTERS = 76, LETTER_WIDTH = 7 };
    const int bottom = TOP + ROW * (int)json_object_size(rows), part_count = parts[1] ? 2 : 1;
    const json_t *row;
    const char *name;
    double high = 0, left = LEAST_LEFT;
    json_object_foreach (rows, name, row) {
        high = fmax(high, stacked ? coordinate(row, 0) + coordinate(row, 1)
                                  : fmax(coordinate(row, 0), coordinate(row, 1)));
        left = fmax(left, 8 + LETTER_WIDTH * fmin((double)strlen(name), MOST_LETTERS));
    }
    if (high > 0) {
        const Axis axis = axis_over(0, high, false, left, RIGHT);
        chart_open(chart->title, bottom + (parts[1] ? 66 : 44), out);
        print_ticks(&axis, true, TOP, bottom, out);
        chart_text((left + RIGHT) / 2, bottom + 34, "middle", chart->x_label, out);
        int y = TOP;
        json_object_foreach (rows, name, row) {
            chart_text(left - 8, y + 12, "end", name, out); /* too long a name loses its start */
            for (int part = 0; part < part_count; part++)
                fprintf(out, "<rect x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"%d\" fill=\"%s\"/>",
                        place(&axis, stacked && part ? coordinate(row, 0) : 0),
                        y + 2 + (stacked ? 0 : 7 * part),
                        place(&axis, fmax(coordinate(row, (size_t)part), 0)) - left, stacked ? 14 : 7,
                        colours[part]);
            y += ROW;
        }
        for (int part = 0; parts[1] && part < 2; part++)
            print_key(part, 3, bottom + 56, colours[part], parts[part], out);
        chart_close(out);
    }
    json_decref(rows);
}
