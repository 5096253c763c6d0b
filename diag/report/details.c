/* What --full adds to the text report. */
#include "diag/report/report.h"

static const double MIB = 1048576;

static void print_calls(const json_t *report, FILE *out) {
    const json_t *call;
    JSON_EACH (get(report, "mpi"), call) {
        if (call_index == 0)
            fprintf(out, "\n%-30s%-22s%10s%10s%10s%5s%12s\n", "phase", "MPI call (a rank)", "calls", "mean s",
                    "max s", "rank", "MiB");
        fprintf(out, "%-30s%-22s%10.0f%10.4f%10.4f%5.0f%12.2f\n", get_text(call, "phase"),
                get_text(call, "call"), get_number(call, "calls"), get_number(get(call, "seconds"), "mean"),
                get_number(get(call, "seconds"), "max"), get_number(get(call, "seconds"), "max_rank"),
                get_number(call, "bytes") / MIB);
    }
}

static void print_footprint(const char *owner, json_t *footprint, FILE *out) {
    static const char *const parts[] = {"total",  "arrays", "workspace", "other_heap",
                                        "shared", "code",   "pinned"};
    const char *point;
    const json_t *ledger;
    if (json_object_size(footprint) == 0)
        return;
    fprintf(out, "\n%-22.22s", owner);
    for (size_t i = 0; i < sizeof parts / sizeof parts[0]; i++)
        fprintf(out, "%11s", parts[i]);
    json_object_foreach (footprint, point, ledger) {
        fprintf(out, "\n  %-20s", point);
        for (size_t i = 0; i < sizeof parts / sizeof parts[0]; i++)
            fprintf(out, "%11.1f", get_number(ledger, parts[i]) / MIB);
    }
    fputc('\n', out);
}

static void print_node(const json_t *node, FILE *out) {
    char *owner = text_format("%.12s (PSS, MiB)", get_text(node, "host"));
    Text text = {0};
    fputc('\n', out);
    text_add(&text, "%s, %s: %s; %s, %s, %s, %s of L3, %s", get_text(node, "host"),
             text_ranks(get(node, "ranks")).s, get_text(node, "kernel"),
             text_count(get_number(node, "packages"), "package").s,
             text_count(get_number(node, "cores"), "core").s,
             text_count(get_number(node, "numa_nodes"), "NUMA node").s,
             text_bytes(get_number(node, "cache_bytes")).s, text_bytes(get_number(node, "memory_bytes")).s);
    report_print_line(out, "node", &text);
    print_footprint(owner, get(node, "footprint"), out);
    free(owner);
}

static void print_ranks(const json_t *report, FILE *out) {
    const json_t *rank;
    fprintf(out, "\n%5s %-16s%-12s%8s%9s%9s%9s%9s%9s%10s\n", "rank", "host", "CPUs", "steps", "run s", "CPU s",
            "MPI s", "GFLOP/s", "peak MiB", "live MPI");
    JSON_EACH (get(report, "by_rank"), rank) {
        fprintf(out, "%5.0f %-16.15s%-12.11s%8.0f%9.3f%9.3f%9.3f%9.1f%9.1f", get_number(rank, "rank"),
                get_text(rank, "host"), get_text(rank, "binding"), get_number(rank, "step"),
                get_number(rank, "seconds"), get_number(rank, "cpu_seconds"), get_number(rank, "mpi_seconds"),
                get_number(rank, "gflops"), get_number(rank, "peak_bytes") / MIB);
        const json_t *live = get(rank, "handles");
        fprintf(out, "  %.0f/%.0f/%.0f/%.0f\n", get_number(live, "communicators"), get_number(live, "groups"),
                get_number(live, "datatypes"), get_number(live, "requests"));
    }
    fputs("(live MPI: communicators/groups/datatypes/requests at the last sampled step)\n", out);
}

static void print_members(const char *label, json_t *object, FILE *out) {
    const char *name;
    const json_t *value;
    json_object_foreach (object, name, value) {
        if (json_is_string(value))
            fprintf(out, "%-9s%s=%s\n", label, name, json_string_value(value));
        else
            fprintf(out, "%-9s%s=%.0f\n", label, name, json_number_value(value));
        label = "";
    }
}

static void print_stack(const json_t *report, FILE *out) {
    const json_t *stack = get(report, "stack"), *item;
    fputc('\n', out);
    JSON_EACH (get(report, "settings"), item) {
        Text text = {0};
        text_add(&text, "%s=%s, from %s%s%s: %s (%s)", get_text(item, "name"), get_text(item, "asked"),
                 get_text(item, "source"), get_text(item, "read")[0] ? ", reads back as " : "",
                 get_text(item, "read"), get_text(item, "state"), get_text(item, "reason"));
        report_print_line(out, item_index ? "" : "settings", &text);
    }
    JSON_EACH (get(report, "fingerprint"), item) {
        Text text = {0};
        text_add(&text, "%s: %s, %s", text_bytes(get_number(item, "bytes")).s, get_text(item, "shape"),
                 get_text(item, "counts"));
        report_print_line(out, item_index ? "" : "sums", &text);
    }
    print_members("build", get(report, "build"), out);
    print_members("limits", get(stack, "limits"), out);
    print_members("env", get(stack, "environment"), out);
    JSON_EACH (get(stack, "libraries"), item) {
        fprintf(out, "%-9s%s\n", item_index ? "" : "loaded", json_string_value(item));
    }
}

void report_print_details(const json_t *report, FILE *out) {
    const json_t *node;
    print_calls(report, out);
    JSON_EACH (get(report, "nodes"), node) {
        print_node(node, out);
    }
    print_ranks(report, out);
    print_stack(report, out);
}
