#include "diag/calls/list_text.h"

#include "diag/calls/loops.h"
#include "diag/calls/match.h"

enum { LATEST_SHOWN = 20 };

typedef struct {
    const CallList *list;
    const Loops *loops;
    char **prefixes; /* for each set of ranks */
    FILE *out;
} Printer;

char *ranks_prefix(const int64_t *runs, size_t count, int64_t total) {
    Text text = {};
    for (size_t i = 0; i < count && runs[1] - runs[0] + 1 < total; i += 2) {
        text_add(&text, "%lld", (long long)runs[i]);
        if (runs[i + 1] > runs[i])
            text_add(&text, "-%lld", (long long)runs[i + 1]);
        text_add(&text, i + 2 < count ? "," : ": ");
    }
    return text.data ? text.data : text_calloc(1, 1);
}

static void print_item(const Printer *printer, uint64_t item) {
    fputs_unlocked(printer->prefixes[(uint32_t)item], printer->out);
    fputs_unlocked(index_key(&printer->list->lines, (uint32_t)(item >> 32)), printer->out);
    fputc_unlocked('\n', printer->out);
}

// NOLINTNEXTLINE(misc-no-recursion): each level at least doubles the calls, so there are few
static void print_rolled(const Printer *printer, const Rolled *rolled, size_t count, int indent) {
    for (const Rolled *entry = rolled; entry < rolled + count; entry++) {
        for (int i = 0; i < indent; i++)
            fputc_unlocked(' ', printer->out);
        if (!entry->repeats) {
            print_item(printer, entry->item);
            continue;
        }
        size_t length;
        const Rolled *body = loops_body(printer->loops, entry, &length);
        fprintf(printer->out, "repeat %llu\n", (unsigned long long)entry->repeats);
        print_rolled(printer, body, length, indent + 4);
        fprintf(printer->out, "%*send\n", indent, "");
    }
}

static void print_comment(const Rank *rank, const Call *call, FILE *out) {
    Text text = {};
    call_text(call, call_match(call), &text);
    fprintf(out, "#     %lld: %s\n", (long long)rank->head->rank, text.data);
    text_free(&text);
}

/* The two areas of the latest calls are read in their order. */
static void print_latest(const Rank *rank, CallReader *reader, FILE *out) {
    const int64_t turns = rank->head->latest_turns;
    const Call *latest[LATEST_SHOWN];
    size_t count = 0;
    fprintf(out,
            "# Rank %lld made %lld calls, more than its log holds. The handles that were live before its "
            "latest ones:\n",
            (long long)rank->head->rank, (long long)rank->head->listed_calls);
    for (int64_t turn = turns > 1 ? turns - 2 : 0; turn < turns; turn++) {
        call_reader_seek(reader, AREA_LATEST + (int)(turn % 2));
        for (const Call *call; (call = call_reader_next(reader));) {
            if (!call_reader_gave_maker(reader))
                latest[count++ % LATEST_SHOWN] = call;
            else if (turn == turns - 1)
                print_comment(rank, call, out);
        }
    }
    fputs("# Its last calls:\n", out);
    for (size_t i = count > LATEST_SHOWN ? count - LATEST_SHOWN : 0; i < count; i++)
        print_comment(rank, latest[i % LATEST_SHOWN], out);
}

static void print_ends(const Rank *ranks, int64_t count, FILE *out) {
    const char *heading = "# These calls had not returned:\n";
    for (const Rank *rank = ranks; rank < ranks + count; rank++) {
        CallReader *reader = call_reader_open(rank);
        if (rank->head->latest_turns > 0)
            print_latest(rank, reader, out);
        for (int kind = 0; kind < OPEN_KINDS; kind++) {
            const Call *call = call_reader_open_call(reader, kind);
            if (!call)
                continue;
            fputs(heading, out);
            heading = "";
            print_comment(rank, call, out);
        }
        call_reader_close(reader);
    }
}

void calls_print(const Rank *ranks, int64_t count, int64_t total, FILE *out) {
    CallList list = match_calls(ranks, count, total);
    Loops loops = {};
    for (const ListItem *item = list.items; item < list.items + list.count; item++)
        loops_push(&loops, (uint64_t)item->line << 32 | item->ranks);
    fprintf(out, "ranks %lld\n", (long long)total);
    if (count < total)
        fprintf(out, "# The logs of only %s are here.\n", text_count((double)count, "rank").s);
    const Index *sets = &list.rank_sets;
    char **prefixes = text_calloc(sets->count, sizeof *prefixes);
    for (uint32_t i = 0; i < sets->count; i++)
        prefixes[i] = ranks_prefix(index_key(sets, i), sets->keys[i].length / sizeof(int64_t), total);
    print_rolled(&(Printer){&list, &loops, prefixes, out}, loops.rolled, loops.count, 0);
    for (size_t i = 0; i < sets->count; i++)
        free(prefixes[i]);
    free(prefixes);
    if (list.left_out > 0)
        fprintf(out,
                "# The logs end at different points. %s after the last on which they agree are left out.\n",
                text_count((double)list.left_out, "call").s);
    print_ends(ranks, count, out);
    loops_free(&loops);
    call_list_free(&list);
}
