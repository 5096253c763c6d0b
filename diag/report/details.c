/* What --full adds to the text report. */
#include "diag/report/report.h"

static const double MIB = 1048576;

static void print_calls(const json_t *report, FILE *out) {
    const json_t *call;
    JSON_EACH (json_object_get(report, "mpi"), call) {
        if (call_index == 0)
            fprintf(out, "\n%-30s%-22s%10s%10s%10s%5s%12s\n", "phase", "MPI call (a rank)", "calls", "mean s",
                    "max s", "rank", "MiB");
        fprintf(out, "%-30s%-22s%10.0f%10.4f%10.4f%5.0f%12.2f\n", json_text_at(call, "phase"),
                json_text_at(call, "call"), json_number_at(call, "calls"),
                json_number_at(json_object_get(call, "seconds"), "mean"),
                json_number_at(json_object_get(call, "seconds"), "max"),
                json_number_at(json_object_get(call, "seconds"), "max_rank"),
                json_number_at(call, "bytes") / MIB);
    }
}

static void print_routines(const json_t *report, FILE *out) {
    const json_t *routine;
    JSON_EACH (json_object_get(report, "routines"), routine) {
        if (routine_index == 0)
            fprintf(out, "\n%-34s%12s%14s%11s  %s\n", "routine (all ranks)", "calls", "in libraries", "seconds",
                    "logged");
        fprintf(out, "%-34s%12.0f%14.0f%11.4f  %s\n", json_text_at(routine, "name"),
                json_number_at(routine, "calls"), json_number_at(routine, "inner_calls"),
                json_number_at(routine, "seconds"), json_text_at(routine, "logged"));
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
            fprintf(out, "%11.1f", json_number_at(ledger, parts[i]) / MIB);
    }
    fputc('\n', out);
}

static void print_node(const json_t *node, FILE *out) {
    char *owner = text_format("%.12s (PSS, MiB)", json_text_at(node, "host"));
    Text text = {};
    fputc('\n', out);
    text_add(&text, "%s, %s: %s; %s, %s, %s, %s of L3, %s", json_text_at(node, "host"),
             text_ranks(json_object_get(node, "ranks")).s, json_text_at(node, "kernel"),
             text_count(json_number_at(node, "packages"), "package").s,
             text_count(json_number_at(node, "cores"), "core").s,
             text_count(json_number_at(node, "numa_nodes"), "NUMA node").s,
             text_bytes(json_number_at(node, "cache_bytes")).s,
             text_bytes(json_number_at(node, "memory_bytes")).s);
    report_print_line(out, "node", &text);
    print_footprint(owner, json_object_get(node, "footprint"), out);
    free(owner);
    const char *name;
    const json_t *bytes;
    json_object_foreach (json_object_get(node, "memory_owners"), name, bytes) {
        if (json_number_value(bytes) >= MIB / 4)
            fprintf(out, "    %-62s%11.1f\n", name, json_number_value(bytes) / MIB);
    }
}

static void print_ranks(const json_t *report, FILE *out) {
    const json_t *rank;
    fprintf(out, "\n%5s %-16s%-12s%8s%9s%9s%9s%9s%9s%10s\n", "rank", "host", "CPUs", "steps", "run s", "CPU s",
            "MPI s", "GFLOP/s", "peak MiB", "live MPI");
    JSON_EACH (json_object_get(report, "by_rank"), rank) {
        fprintf(out, "%5.0f %-16.15s%-12.11s%8.0f%9.3f%9.3f%9.3f%9.1f%9.1f", json_number_at(rank, "rank"),
                json_text_at(rank, "host"), json_text_at(rank, "binding"), json_number_at(rank, "step"),
                json_number_at(rank, "seconds"), json_number_at(rank, "cpu_seconds"),
                json_number_at(rank, "mpi_seconds"), json_number_at(rank, "gflops"),
                json_number_at(rank, "peak_bytes") / MIB);
        const json_t *live = json_object_get(rank, "handles");
        fprintf(out, "  %.0f/%.0f/%.0f/%.0f\n", json_number_at(live, "communicators"),
                json_number_at(live, "groups"), json_number_at(live, "datatypes"),
                json_number_at(live, "requests"));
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
    const json_t *stack = json_object_get(report, "stack"), *item;
    fputc('\n', out);
    JSON_EACH (json_object_get(report, "settings"), item) {
        Text text = {};
        text_add(&text, "%s=%s, from %s%s%s: %s (%s)", json_text_at(item, "name"), json_text_at(item, "asked"),
                 json_text_at(item, "source"), json_text_at(item, "read")[0] ? ", reads back as " : "",
                 json_text_at(item, "read"), json_text_at(item, "state"), json_text_at(item, "reason"));
        report_print_line(out, item_index ? "" : "settings", &text);
    }
    JSON_EACH (json_object_get(report, "fingerprint"), item) {
        Text text = {};
        text_add(&text, "%s: %s, %s", text_bytes(json_number_at(item, "bytes")).s, json_text_at(item, "shape"),
                 json_text_at(item, "counts"));
        report_print_line(out, item_index ? "" : "sums", &text);
    }
    print_members("build", json_object_get(report, "build"), out);
    print_members("limits", json_object_get(stack, "limits"), out);
    print_members("env", json_object_get(stack, "environment"), out);
    JSON_EACH (json_object_get(stack, "libraries"), item) {
        fprintf(out, "%-9s%s\n", item_index ? "" : "loaded", json_string_value(item));
    }
}

void report_print_details(const json_t *report, FILE *out) {
    const json_t *node;
    print_routines(report, out);
    print_calls(report, out);
    JSON_EACH (json_object_get(report, "nodes"), node) {
        print_node(node, out);
    }
    print_ranks(report, out);
    print_stack(report, out);
}
