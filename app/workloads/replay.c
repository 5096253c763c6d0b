/* A list of calls, from a record or a file, made again on generated data. */
#include "app/deck/list_source.h"
#include "app/workloads/workload.h"
#include "diag/probe/probe.h"
#include "diag/probe/timeline.h"
#include "kernels/failure.h"
#include "kernels/list/rehearsal.h"
#include "kernels/replay/play.h"
#include "kernels/replay/saved.h"
#include "kernels/share.h"

enum { LEAST_STEPS_FOR_MEMORY = 10 };

/* What rank 0 has read and rehearsed, until the others have it. */
static struct {
    ListSource source;
    int64_t main_loop_line; /* 0 if the whole list is a step, and negative if every loop's turn is one */
} shared;

static int step_in_every_loop(Case *c, const List *list, bool recorded) {
    shared.main_loop_line = -1;
    c->steps = 0;
    for (size_t i = 0; i < list->count; i++)
        if (list->lines[i].kind == LINE_REPEAT) {
            c->steps += list->lines[i].repeats;
            i = list->lines[i].partner;
        }
    if (c->steps == 0)
        return lines_fail(&(Lines){.path = list->path, .number = 1}, "step=every needs a loop in the list");
    return list_rehearse(list, EVERY_LOOP, recorded);
}

/* The ranks meet after each step. Where a loop's end cuts through a message, or its count cannot change alone,
 * the whole list is the step. */
static int choose_steps(Case *c, List *list, bool recorded) {
    if (streq(c->step, "every"))
        return step_in_every_loop(c, list, recorded);
    const size_t loop = list_main_loop(list);
    shared.main_loop_line = 0;
    if (loop < list->count) {
        const int64_t listed = list->lines[loop].repeats;
        list->lines[loop].repeats = c->steps ? c->steps : listed;
        if (list_rehearse(list, loop, recorded) == 0) {
            shared.main_loop_line = list->lines[loop].number;
            c->steps = list->lines[loop].repeats;
            return 0;
        }
        list->lines[loop].repeats = listed;
        failure_clear();
    }
    return list_rehearse(list, list->count, recorded);
}

static int replay_complete(Deck *deck, Geometry *, Text *title) {
    Case *c = &deck->c;
    if (!c->calls[0])
        return deck_fail(deck, "workload",
                         "workload=replay needs calls: a record's folder, or a file with a list of calls");
    if (streq(c->step, "every") && deck_has(deck, "steps"))
        return deck_fail(deck, "steps", "with step=every the list's loops give the steps");
    if (!deck_has(deck, "workspace"))
        complete_word(c->workspace, "queried");
    text_free(&shared.source.text);
    TRY(list_source_read(c->calls, &shared.source));
    const bool recorded = shared.source.recorded;
    List list;
    int status = list_source_parse(&shared.source, LIST_EVERY_RANK, &list);
    if (!status && list.ranks != c->grid.rows * c->grid.cols)
        status = lines_fail(&(Lines){.path = list.path, .number = 1},
                            "the list is for %s, and the run has %lld: launch it on %lld",
                            text_count((double)list.ranks, "rank").s, (long long)c->grid.rows * c->grid.cols,
                            (long long)list.ranks);
    status = status || choose_steps(c, &list, recorded) || saved_check(&list);
    text_add(title, " of %s%s", recorded ? "a record's calls" : basename(c->calls),
             streq(c->workspace, "safe") ? ", safe workspace" : "");
    list_free(&list);
    return status;
}

static Estimate replay_estimate(const Job *) {
    return (Estimate){};
}

/* Each rank keeps its own lines. */
static void receive_list(const Job *job, List *list) {
    share_bytes(&shared, sizeof shared);
    Text *text = &shared.source.text;
    if (job->layout.grid.rank != 0)
        text->data = text_calloc(text->length + 1, 1);
    share_bytes(text->data, (int)text->length);
    if (list_source_parse(&shared.source, job->layout.grid.rank, list))
        phase_fatal(BAD_INPUT, "%s", failure.message);
    text_free(text);
}

typedef struct {
    double calls[CALL_CHECKED + 1];
    Outcome *worst; /* of each distinct call, counted down from CALL_CHECKED */
} Tally;

static int play_once(Job *job, Player *player, Tally *tally) {
    const List *list = player->list;
    Cursor cursor = {};
    for (const ListLine *line; (line = list_next(list, &cursor));) {
        if (line->kind == LINE_CALL) {
            const Outcome outcome = player_play(player, line);
            tally->calls[outcome]++;
            if (outcome != CALL_CHECKED)
                tally->worst[line->call] = CALL_CHECKED - outcome;
            if (!probe.at_step)
                timeline_tick();
        } else if ((shared.main_loop_line < 0 || list->lines[line->partner].number == shared.main_loop_line) &&
                   !job_step(job, false, "%.0f calls on rank 0",
                             tally->calls[CALL_CHECKED] + tally->calls[CALL_MADE]) &&
                   job->stopped) {
            break;
        }
    }
    phase_begin("agree");
    const int status = failure_agree();
    phase_end();
    return status;
}

static void name_routines(const List *list, const Tally *tally, Outcome outcome, Text *text) {
    const char *names[TEXT_NAMED];
    Index seen = {};
    for (size_t i = 0; i < list->call_texts.count; i++) {
        const char *name = list->calls[i]->name;
        const uint32_t place =
            tally->worst[i] == CALL_CHECKED - outcome ? index_add(&seen, name, strlen(name)) : TEXT_NAMED;
        if (place < TEXT_NAMED)
            names[place] = name;
    }
    if (seen.count)
        text_add(text, " (%s)", text_list(names, seen.count).s);
    index_free(&seen);
}

static void report_tally(Job *job, const List *list, Tally *tally) {
    double *calls = tally->calls;
    share_sum(calls, CALL_CHECKED + 1);
    const double made = calls[CALL_MADE] + calls[CALL_CHECKED], all = made + calls[CALL_PASSED_OVER];
    job_result(job, (Result){"calls", RESULT_COUNT, all});
    job_result(job, (Result){"replayed", RESULT_COUNT, made});
    job_result(job, (Result){"checked", RESULT_COUNT, calls[CALL_CHECKED]});
    Text text = {};
    text_add(&text, "%s on all ranks", text_count(made, "call").s);
    if (calls[CALL_MADE] > 0) {
        text_add(&text, "; %.0f of them not checked", calls[CALL_MADE]);
        name_routines(list, tally, CALL_MADE, &text);
    }
    if (calls[CALL_PASSED_OVER] > 0) {
        text_add(&text, "; %.0f more, %.2g%% of all, not replayed", calls[CALL_PASSED_OVER],
                 100 * calls[CALL_PASSED_OVER] / all);
        name_routines(list, tally, CALL_PASSED_OVER, &text);
    }
    snprintf(job->summary, sizeof job->summary, "%s", text.data);
    text_free(&text);
}

/* With few steps, memory is followed by the clock, as it is under watch. */
static int replay_run(Job *job) {
    List list;
    receive_list(job, &list);
    for (ListLine *line = list.lines; line < list.lines + list.count; line++)
        if (line->number == shared.main_loop_line)
            line->repeats = job->c->steps;
    if (job->c->steps < LEAST_STEPS_FOR_MEMORY)
        probe.at_step = nullptr;
    Player player = player_create(&list, streq(job->c->workspace, "safe"));
    Tally tally = {.worst = text_calloc(list.call_texts.count, sizeof(Outcome))};
    int status;
    do {
        status = play_once(job, &player, &tally);
        if (!job->stopped)
            player_rewind(&player);
    } while (!status && !shared.main_loop_line && job_step(job, false, "the whole list"));
    report_tally(job, &list, &tally);
    if (!job->stopped)
        player_destroy(&player);
    free(tally.worst);
    list_free(&list);
    return status;
}

const Workload workload_replay = {replay_complete, replay_run, replay_estimate, .steps = 1, .is_bare = true};
