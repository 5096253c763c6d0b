/* The frame of a reproducer: its opening comment, its main, and how it ends. */
#include "app/bundle/repro/printer.h"
#include "diag/calls/call_text.h"
#include "diag/calls/list_text.h"

#include <math.h>

enum { MOST_LINES = 4000, CALLS_NAMED = 4, LEAST_TURNS = 9, SHORT_LINE = 112 };

char *repro_calls_at_fault(const TiedList *tied, const Symptom *symptom) {
    const List *list = &tied->list;
    Index seen = {};
    Text text = {};
    for (const ListLine *line = list->lines; line < list->lines + list->count && seen.count < CALLS_NAMED;
         line++) {
        const size_t known = seen.count;
        if (line->kind != LINE_CALL || !symptom_is_in(symptom, list_call(list, line)->name) ||
            index_add(&seen, &line->call, sizeof line->call) < known)
            continue;
        char *ranks = ranks_prefix(index_key(&list->rank_sets, line->ranks),
                                   list->rank_sets.keys[line->ranks].length / sizeof(int64_t), list->ranks);
        text_add(&text, "%s%s%s", known ? "\n" : "",
                 !ranks[0]              ? ""
                 : strpbrk(ranks, "-,") ? "ranks "
                                        : "rank ",
                 ranks);
        call_text(list_call(list, line), (Match){}, &text);
        free(ranks);
    }
    index_free(&seen);
    return text.data;
}

static void print_call_line(Printer *printer, const ListLine *line, int depth, Text *body) {
    printer->line = line;
    printer->call = list_call(printer->list, line);
    printer->at_fault = symptom_is_in(&printer->job->symptom, printer->call->name);
    printer->declares = false;
    if (printer->call->signature->is_mpi)
        print_mpi_call(printer);
    else
        print_library_call(printer);
    printer->declaring += printer->declares * (depth > 1 ? 2 : 1);
    char *condition = rank_condition(printer->list, line);
    const bool several = strchr(printer->code.data, '\n')[1],
               braced = (condition && several) || (printer->declares && !printer->one_scope);
    if (condition && !braced && strlen(condition) + printer->code.length + 4 * (size_t)depth < SHORT_LINE) {
        text_add(body, "%*sif (%s) %s", 4 * depth, "", condition, printer->code.data);
        printer->code.data[0] = '\0';
    } else if (condition)
        text_add(body, "%*sif (%s)%s\n", 4 * depth, "", condition, braced ? " {" : "");
    else if (braced)
        add_wrapped(body, depth, "{");
    add_wrapped(body, depth + (condition || braced), printer->code.data);
    if (braced)
        add_wrapped(body, depth, "}");
    text_free(&printer->code);
    free(condition);
}

/* A quarter of what the run lost over a third of its steps is a leak. */
static void print_memory_reading(Printer *printer, const ListLine *loop, Text *body) {
    const ReproCase *job = printer->job;
    const double limit = fmax(job->symptom.bytes_per_step * job->steps / 12, 4096);
    printer->helpers[HELP_MEMORY] = true;
    text_add(body, "        follow_memory(turn, %lld, %d, %.0f);\n", (long long)loop->repeats, job->resident,
             limit);
}

static void print_lines(Printer *printer, Text *body) {
    const List *list = printer->list;
    const size_t main_loop = list_main_loop(list);
    int depth = 1;
    for (const ListLine *line = list->lines; line < list->lines + list->count; line++) {
        if (line->kind == LINE_CALL) {
            print_call_line(printer, line, depth, body);
        } else if (line->kind == LINE_REPEAT) {
            const Phrase counter = depth == 1 ? phrase_of("turn") : phrase_of("turn%d", depth);
            text_add(body, "%*sfor (long %s = 0; %s < %lld; %s++) {\n", 4 * depth, "", counter.s, counter.s,
                     (long long)line->repeats, counter.s);
            depth++;
        } else {
            if (printer->sign == SIGN_GROWTH && line->partner == main_loop &&
                list->lines[main_loop].repeats >= LEAST_TURNS)
                print_memory_reading(printer, &list->lines[main_loop], body);
            add_wrapped(body, --depth, "}");
        }
    }
}

static Phrase passed_words(const Printer *printer) {
    const char *call = symptom_outermost(&printer->job->symptom);
    switch (printer->sign) {
    case SIGN_ANSWER:
        return phrase_of("the answer of %s is right", call);
    case SIGN_DEATH:
        return phrase_of("%s returned", call);
    case SIGN_ERROR:
        return phrase_of("%s reported no error", call);
    case SIGN_GROWTH:
        return phrase_of("memory did not keep growing");
    case SIGN_TIME:
        return phrase_of("%s took less than %g s", call, printer->job->slow_seconds);
    default:
        return phrase_of("the calls returned; their answers were not checked");
    }
}

static bool takes_extra(const Printer *printer) {
    for (uint32_t i = 0; i < printer->variables.count; i++)
        if (strstr(index_key(&printer->variables, i), "argv"))
            return true;
    return false;
}

static void add_opening(const Printer *printer, Text *source) {
    const ReproCase *job = printer->job;
    const char *call = symptom_outermost(&job->symptom);
    if (printer->sign == SIGN_NONE)
        text_add(source, "/* A run's calls to %s, on generated data. It prints each rank's peak memory.\n",
                 printer->helpers[HELP_BLACS] ? "MPI and ScaLAPACK" : "MPI");
    else
        text_add(source, "/* %s %s.\n", call[0] ? call : "A loop of calls",
                 finding_kind(job->symptom.id.s).symptom);
    text_add(source, " *     mpicc repro.c %s%s-lm && mpirun -np %lld ./a.out%s\n",
             printer->helpers[HELP_ELPA] ? "$(pkg-config --cflags --libs elpa) " : "",
             printer->helpers[HELP_BLACS] ? "-lscalapack " : "", (long long)printer->list->ranks,
             takes_extra(printer) ? " [ENTRIES TO ADD TO EACH WORKSPACE]" : "");
    if (job->has_settings)
        text_add(source, " * run.sh does that with the settings and the placement under which it was seen.\n");
    text_add(source, " * A right run prints \"PASSED: %s\".%s%s */\n#define _GNU_SOURCE\n",
             passed_words(printer).s,
             printer->sign == SIGN_NONE ? "" : " This fault prints FAULT, and exits 1.",
             job->more_workspace_passes && takes_extra(printer)
                 ? "\n * It passes with more workspace than the query asks for."
                 : "");
}

static void add_declarations(const Index *declarations, int depth, Text *source) {
    for (uint32_t i = 0; i < declarations->count; i++)
        add_wrapped(source, depth, index_key(declarations, i));
}

static void add_main(const Printer *printer, const char *body, Text *source) {
    const ReproCase *job = printer->job;
    text_add(source, "\nint main(%s) {\n", takes_extra(printer) ? "int argc, char **argv" : "void");
    add_declarations(&printer->variables, 1, source);
    buffers_declare(printer, source);
    text_add(source, "    start(%lld);\n%s", (long long)printer->list->ranks,
             printer->helpers[HELP_ERROR] ? "    catch_errors();\n" : "");
    char *calls = repro_calls_at_fault(job->tied, &job->symptom);
    for (char *rest = calls; rest;)
        text_add(source, "    if (rank == 0) puts(\"%s\");\n", strsep(&rest, "\n"));
    free(calls);
    text_add(source, "\n%s\n", body);
    if (printer->sign == SIGN_TIME)
        text_add(source, "    judge_time(\"%s\", %g);\n", symptom_outermost(&job->symptom), job->slow_seconds);
    text_add(source,
             "%s    MPI_Barrier(MPI_COMM_WORLD);\n    if (rank == 0) puts(\"PASSED: %s\");\n    return "
             "MPI_Finalize() == MPI_SUCCESS ? 0 : 2;\n}\n",
             printer->helpers[HELP_PEAK] ? "    print_peak();\n" : "", passed_words(printer).s);
}

static Printer printer_create(const ReproCase *job, bool one_scope) {
    const List *list = &job->tied->list;
    return (Printer){job,
                     list,
                     job->symptom.sign,
                     .helpers = {[HELP_START] = true, [HELP_PEAK] = !job->symptom.id.s[0]},
                     .types = text_calloc(list->handles[HANDLE_TYPE].count + 1, sizeof(TypeBounds)),
                     .commutes = text_calloc(list->handles[HANDLE_OP].count + 1, sizeof(bool)),
                     .one_scope = one_scope};
}

static void printer_free(Printer *printer) {
    for (size_t i = 0; i < printer->late_count; i++)
        free(printer->late[i].code);
    free(printer->late);
    free(printer->types);
    free(printer->commutes);
    free(printer->buffer_bytes);
    index_free(&printer->prototypes);
    index_free(&printer->variables);
    index_free(&printer->buffers);
}

static void find_obstacle(Printer *printer) {
    if (printer->sign == SIGN_GROWTH && !printer->helpers[HELP_MEMORY])
        give_up(printer, "the run's calls form no loop in which memory could be followed; shrink makes one");
    if (printer->sign != SIGN_GROWTH && printer->sign != SIGN_NONE && printer->judged == 0)
        give_up(printer, "the finding is not in one of the run's listed calls");
}

/* A first printing tells whether one scope will do, and which precision is checked. */
Repro repro_write(const ReproCase *job) {
    if (job->symptom.id.s[0] && job->symptom.sign == SIGN_NONE)
        return (Repro){.reason = phrase_of("no list of calls can show this finding")};
    if (job->tied->list.count > MOST_LINES)
        return (Repro){
            .reason =
                phrase_of("the run made too many distinct calls for a program to read; shrink makes them few")};
    Text body = {}, source = {};
    Printer printer = printer_create(job, false);
    print_lines(&printer, &body);
    const bool one_scope = printer.declaring <= 1;
    const char precision = printer.checked_precision;
    printer_free(&printer);
    text_free(&body);
    printer = printer_create(job, one_scope);
    printer.precisions[0] = precision;
    print_lines(&printer, &body);
    find_obstacle(&printer);
    if (!printer.obstacle.s[0]) {
        add_opening(&printer, &source);
        paste_helpers(printer.helpers, printer.precisions, &source);
        text_add(&source, "%s", printer.prototypes.count ? "\n" : "");
        add_declarations(&printer.prototypes, 0, &source);
        add_main(&printer, body.length ? body.data : "", &source);
    }
    const Repro repro = {source.data,
                         printer.obstacle,
                         passed_words(&printer),
                         printer.helpers[HELP_BLACS],
                         printer.helpers[HELP_ELPA],
                         takes_extra(&printer)};
    printer_free(&printer);
    text_free(&body);
    return repro;
}
