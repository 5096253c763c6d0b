/* slow-setup. A collective's true cost is the time of the rank that arrived last, which is the least over the
 * ranks; the others' times hold waiting. */
#include "diag/findings/rules.h"

#include <math.h>

typedef struct {
    const char *what, *phase, *call;
    double seconds;       /* the slowest single one */
    double first, repeat; /* repeat: the mean of the later ones, or -1 if there was none */
} SetupCost;

static bool is_grid(const char *phase) {
    return in_word_list("grid blacs_gridinit blacs_gridmap", basename(phase));
}

static SetupCost grid_cost(const Summary *summary) {
    SetupCost cost = {"blacs_gridinit", .call = "", .repeat = -1};
    double later_seconds = 0, later = 0, most = 0;
    for (const PhaseSummary *p = summary->phases; p < summary->phases + summary->phase_count; p++) {
        if (!is_grid(p->name))
            continue;
        const bool first = cost.first == 0;
        cost.first = first ? p->first_seconds.min : cost.first;
        later_seconds += p->seconds.min - (first ? cost.first : 0);
        later += (double)(p->calls - first);
        if (p->longest_seconds.min > cost.seconds * 1.2) {
            cost.seconds = p->longest_seconds.min;
            cost.phase = p->name;
        }
    }
    if (later > 0)
        cost.repeat = later_seconds / later;
    for (const CallSummary *c = summary->calls; cost.phase && c < summary->calls + summary->call_count; c++)
        if (streq(c->phase, cost.phase) && spread_mean(&c->seconds) > most) {
            most = spread_mean(&c->seconds);
            cost.call = c->name;
        }
    return cost;
}

static bool makes_communicator(const char *name) {
    Signature signature;
    signature_of(name, &signature);
    const int made = signature_find_kind(&signature, ARG_NEW_HANDLE);
    return made >= 0 && signature.arguments[made].detail == HANDLE_COMM;
}

static bool is_local(const char *name) {
    Signature signature;
    signature_of(name, &signature);
    return signature.role == ROLE_LOCAL;
}

static SetupCost communicator_cost(const Summary *summary) {
    SetupCost cost = {"Making a communicator", .call = "", .repeat = -1};
    for (const CallSummary *c = summary->calls; c < summary->calls + summary->call_count; c++)
        if (makes_communicator(c->name) && !is_grid(c->phase) && !starts_with(c->phase, "survey") &&
            c->longest_seconds.min > cost.seconds)
            cost = (SetupCost){cost.what, c->phase, c->name, c->longest_seconds.min};
    double total = 0, calls = 0;
    for (const CallSummary *c = summary->calls; c < summary->calls + summary->call_count; c++)
        if (streq(c->name, cost.call) && !is_grid(c->phase)) {
            cost.first = calls > 0 ? cost.first : c->first_seconds.min;
            total += c->seconds.min;
            calls += c->calls.max;
        }
    cost.repeat = calls > 1 ? fmax(total - cost.first, 0) / (calls - 1) : -1;
    return cost;
}

/* The ranks also wait there while rank 0 reads the input. */
static SetupCost handshake_cost(const Summary *summary) {
    const PhaseSummary *handshake = summary_phase(summary, "handshake"),
                       *input = summary_phase(summary, "input");
    const double seconds = handshake && input ? handshake->seconds.max - input->seconds.max : 0;
    return (SetupCost){"The first message between the ranks", "handshake", "MPI_Bcast", seconds, seconds, -1};
}

static void describe_calls(const Summary *summary, const char *phase, Text *text) {
    const char *lead = " Inside it:";
    const PhaseSummary *whole = summary_phase(summary, phase);
    for (const CallSummary *c = summary->calls; c < summary->calls + summary->call_count; c++)
        if (whole && streq(c->phase, phase) && !strcasestr(c->name, "group") && !is_local(c->name)) {
            text_add(text, "%s %s %s", lead, c->name,
                     text_seconds(spread_mean(&c->seconds) / fmax((double)whole->calls, 1)).s);
            lead = ",";
        }
    text_add(text, "%s", lead[0] == ',' ? "." : "");
}

void rule_slow_setup(const Summary *summary, Findings *findings) {
    const double threshold = summary->run.limits.setup_threshold;
    const SetupCost costs[] = {grid_cost(summary), communicator_cost(summary), handshake_cost(summary)},
                    *cost = costs;
    while (cost < costs + 3 && !(cost->seconds >= threshold && cost->phase))
        cost++;
    if (cost == costs + 3)
        return;
    const bool every = cost->repeat >= fmin(threshold, cost->seconds / 2);
    const char *paid = cost->repeat < 0           ? "unknown"
                       : every                    ? "every time"
                       : cost->first >= threshold ? "once"
                                                  : "now and then";
    Finding *finding = finding_add(findings, "slow-setup", (Numbers){});
    Text *text = &finding->message;
    text_add(text, "%s took %s on %s across %s", cost->what, text_seconds(cost->seconds).s,
             text_count((double)summary->run.ranks, "rank").s,
             text_count((double)summary->host_count, "node").s);
    text_add(text, cost->call[0] ? ", most of its MPI time in %s." : ".", cost->call);
    if (cost->repeat >= 0)
        text_add(text, " It is paid %s: the first took %s, and later ones %s each.", paid,
                 text_seconds(cost->first).s, text_seconds(cost->repeat).s);
    if (summary->run.watched && cost->repeat >= 0)
        text_add(text, " If the program's ranks take turns at coming late, part of that is waiting.");
    if (cost == costs)
        describe_calls(summary, cost->phase, text);
    finding_locate(finding, cost->phase, cost->call);
    finding->next = every ? "Run workload=setup on fewer ranks and on one node to find where it jumps, then "
                            "try another collective component or transport."
                          : "A cost paid once is usually connection set-up. Time it alone with workload=setup "
                            "operation=contact, on one node and on several.";
    finding_real(finding, "seconds", cost->seconds);
    finding_real(finding, "first_seconds", cost->first);
    finding_real(finding, "repeat_seconds", cost->repeat < 0 ? NAN : cost->repeat);
    finding_text(finding, "paid", paid);
    finding_count(finding, "nodes", summary->host_count);
}
