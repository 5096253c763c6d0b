#include "kernels/list/rewrite.h"

#include "diag/calls/call_text.h"
#include "diag/calls/list_text.h"
#include "diag/calls/names.h"

typedef struct {
    const List *list;
    const Ties *ties;
    const Rewrite *rewrite;
    int64_t ranks;
    FILE *out;
    int64_t loops[LIST_DEPTH + 2]; /* the repeats of the open ones; a loop is printed with its first call */
    int depth, printed_depth, indent;
    char *held; /* the last call, which more ranks may join */
    bool *held_by, *ranks_of_line;
} Writer;

static void flush_call(Writer *w) {
    if (!w->held)
        return;
    Numbers runs = {};
    for (int64_t rank = 0; rank < w->ranks; rank++) {
        if (w->held_by[rank] && (rank == 0 || !w->held_by[rank - 1]))
            numbers_add(&runs, rank);
        if (w->held_by[rank] && (rank + 1 == w->ranks || !w->held_by[rank + 1]))
            numbers_add(&runs, rank);
    }
    char *prefix = ranks_prefix(runs.items, runs.count, w->ranks);
    fprintf(w->out, "%*s%s%s\n", w->indent, "", prefix, w->held);
    free(prefix);
    numbers_free(&runs);
    free(w->held);
    w->held = nullptr;
}

static void open_loop(Writer *w, int64_t repeats) {
    w->loops[w->depth++] = repeats;
}

static void close_loop(Writer *w) {
    if (w->printed_depth < w->depth--)
        return;
    w->printed_depth--;
    if (w->loops[w->depth] > 1) {
        flush_call(w);
        w->indent -= 4;
        fprintf(w->out, "%*send\n", w->indent, "");
    }
}

/* Takes the text over. */
static void write_call(Writer *w, const ListLine *line, char *text) {
    const Numbers *staying = &w->rewrite->ranks;
    bool any = false, joins = w->held && streq(w->held, text);
    for (int64_t rank = 0; rank < w->ranks; rank++) {
        w->ranks_of_line[rank] = list_names_rank(w->list, line, staying->count ? staying->items[rank] : rank);
        any |= w->ranks_of_line[rank];
        joins &= !(w->ranks_of_line[rank] && w->held_by[rank]);
    }
    if (!any)
        return free(text);
    for (; w->printed_depth < w->depth; w->printed_depth++)
        if (w->loops[w->printed_depth] > 1) {
            flush_call(w);
            fprintf(w->out, "%*srepeat %lld\n", w->indent, "", (long long)w->loops[w->printed_depth]);
            w->indent += 4;
            joins = false;
        }
    if (!joins)
        flush_call(w);
    for (int64_t rank = 0; rank < w->ranks; rank++)
        w->held_by[rank] = w->ranks_of_line[rank] || (joins && w->held_by[rank]);
    free(w->held);
    w->held = text;
}

static bool is_kept(const Writer *w, size_t place) {
    const ListLine *line = &w->list->lines[place];
    if (line->kind != LINE_CALL || !w->ties->lines[place].made ||
        (w->rewrite->kept && !w->rewrite->kept[place]))
        return false;
    const Call *call = list_call(w->list, line);
    const Role role = call->signature->role;
    return !call_is_query(call) && role != ROLE_INIT && role != ROLE_FINALIZE && role != ROLE_ERROR_HANDLER;
}

/* Returns whether any request is left. */
static bool keep_fed_requests(const Writer *w, size_t place, Call *call) {
    int at;
    const Value requests = call_requests(call, &at);
    int64_t count = 0;
    for (int64_t i = 0; i < requests.count; i++) {
        const int64_t feeder = ties_feeder(w->ties, place, requests.items[i]);
        if (feeder >= 0 && is_kept(w, (size_t)feeder))
            requests.items[count++] = requests.items[i];
    }
    call->values[at].count = count;
    if (at > 0 && call->values[0].count)
        call->values[0].items[0] = count;
    return count > 0;
}

static void write_line(Writer *w, size_t place) {
    Call call = *list_call(w->list, &w->list->lines[place]);
    for (int i = 0; i < call.signature->count; i++) {
        const Value value = call.values[i];
        if (value.items)
            call.values[i].items = memcpy(text_calloc((size_t)value.count + 1, sizeof(int64_t)), value.items,
                                          (size_t)value.count * sizeof(int64_t));
    }
    rewrite_call(w->rewrite, w->list->ranks, &call);
    const Role role = call.signature->role;
    if ((role != ROLE_START && role != ROLE_COMPLETE) || keep_fed_requests(w, place, &call)) {
        Text text = {};
        call_text(&call, (Match){}, &text);
        write_call(w, &w->list->lines[place], text.data);
    }
    for (int i = 0; i < call.signature->count; i++)
        free(call.values[i].items);
}

static void write_free(Writer *w, const ListLine *maker) {
    static const char *const frees[HANDLE_KINDS] = {
        [HANDLE_COMM] = "MPI_Comm_free comm",     [HANDLE_GROUP] = "MPI_Group_free group",
        [HANDLE_TYPE] = "MPI_Type_free datatype", [HANDLE_OP] = "MPI_Op_free op",
        [HANDLE_WINDOW] = "MPI_Win_free win",     [HANDLE_REQUEST] = "MPI_Request_free request",
        [HANDLE_GRID] = "blacs_gridexit context"};
    const Call *call = list_call(w->list, maker);
    const int at = signature_find_kind(call->signature, ARG_NEW_HANDLE);
    const HandleKind kind = call->signature->arguments[at].detail;
    if (frees[kind])
        write_call(w, maker,
                   text_format("%s=%s%lld", call->signature->is_elpa ? "elpa_deallocate handle" : frees[kind],
                               handle_names[kind].stem, (long long)call->values[at].items[0]));
}

static void write_lines(Writer *w, size_t first, size_t end) {
    const int64_t most = w->rewrite->most_repeats;
    for (size_t i = first; i < end; i++) {
        const ListLine *line = &w->list->lines[i];
        if (line->kind == LINE_REPEAT && line->partner < end)
            open_loop(w, most && line->repeats > most ? most : line->repeats);
        else if (line->kind == LINE_END && line->partner >= first)
            close_loop(w);
        else if (is_kept(w, i))
            write_line(w, i);
    }
}

/* An old loop that the new one cuts through is passed once. */
static void write_looped(Writer *w) {
    const int64_t turns = w->rewrite->turns, steps = turns < REWRITE_STEPS ? turns : REWRITE_STEPS;
    size_t first = 0, end = w->list->count;
    while (first < end && !(w->rewrite->looped[first] && is_kept(w, first)))
        first++;
    while (end > first && !(w->rewrite->looped[end - 1] && is_kept(w, end - 1)))
        end--;
    write_lines(w, 0, first);
    open_loop(w, steps);
    open_loop(w, (turns + steps - 1) / steps);
    write_lines(w, first, end);
    for (size_t i = end; i > first; i--)
        if (is_kept(w, i - 1) && w->ties->lines[i - 1].unfreed)
            write_free(w, &w->list->lines[i - 1]);
    close_loop(w);
    close_loop(w);
    write_lines(w, end, w->list->count);
}

char *list_rewrite(const List *list, const Ties *ties, const Rewrite *rewrite) {
    Text text = {};
    const size_t ranks = rewrite->ranks.count ? rewrite->ranks.count : (size_t)list->ranks;
    Writer w = {list,
                ties,
                rewrite,
                (int64_t)ranks,
                text_stream(&text.data, &text.length),
                .held_by = text_calloc(ranks, sizeof(bool)),
                .ranks_of_line = text_calloc(ranks, sizeof(bool))};
    fprintf(w.out, "ranks %zu\n", ranks);
    if (rewrite->looped)
        write_looped(&w);
    else
        write_lines(&w, 0, list->count);
    flush_call(&w);
    fclose(w.out);
    free(w.held_by);
    free(w.ranks_of_line);
    return text.data;
}
