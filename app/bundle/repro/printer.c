#include "app/bundle/repro/printer.h"

#include "diag/calls/names.h"

#include <math.h>

enum { WIDTH = 120 };

void say(Printer *printer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    text_add_list(&printer->code, format, arguments);
    va_end(arguments);
    text_add(&printer->code, "\n");
}

void declare(Index *declarations, const char *format, ...) {
    Text text = {};
    va_list arguments;
    va_start(arguments, format);
    text_add_list(&text, format, arguments);
    va_end(arguments);
    index_add(declarations, text.data, text.length);
    text_free(&text);
}

void give_up(Printer *printer, const char *reason) {
    if (!printer->obstacle.s[0])
        printer->obstacle = phrase_of("%s", reason);
}

/* A routine that crashed early may rightly take any time, and one that hung gets what its order may need. */
static double patience(const Printer *printer) {
    const Call *call = printer->call;
    const double order = (double)call_integer(call, "n", call_integer(call, "na", 0));
    if (!call->signature->is_mpi && !streq(printer->job->symptom.id.s, "hang"))
        return 0;
    return ceil(fmin(5 + 2 * printer->job->seconds + order * order * order / 2e8, 1e6));
}

void say_call(Printer *printer, const char *statement) {
    const char *name = printer->call->name;
    const bool has_info =
        signature_find(printer->call->signature, "info") >= 0 && !printer->call->signature->is_mpi;
    Sign sign = printer->at_fault ? printer->sign : SIGN_NONE;
    if (sign == SIGN_ERROR && !starts_with(printer->job->symptom.call.s, "MPI_"))
        sign = has_info ? SIGN_NONE : SIGN_DEATH;
    if (sign == SIGN_DEATH) {
        printer->helpers[HELP_DEATH] = true;
        say(printer, "entering(\"%s\", %.0f);\n%s\nentering(NULL, 0);", name, patience(printer), statement);
    } else if (sign == SIGN_ERROR) {
        printer->helpers[HELP_ERROR] = true;
        say(printer, "failing_call = \"%s\";\n%s\nfailing_call = NULL;", name, statement);
    } else if (sign == SIGN_TIME) {
        printer->helpers[HELP_TIMING] = true;
        say(printer, "began = MPI_Wtime();\n%s\nstop_clock();", statement);
    } else {
        say(printer, "%s", statement);
    }
    if (printer->at_fault && has_info && printer->sign == SIGN_ERROR)
        say(printer, "if (info != 0) FAULT(\"%s: expected info = 0, observed %%d\", info);", name);
    printer->judged += printer->at_fault;
}

/* Where the part of a line ends that fits: after a comma that is not in a string. */
static size_t fitting_part(const char *line, size_t length, size_t room) {
    size_t end = 0;
    bool quoted = false;
    for (size_t i = 0; length > room && i < length && (i < room || end == 0); i++) {
        quoted ^= line[i] == '"';
        if (line[i] == ',' && line[i + 1] == ' ' && !quoted && !starts_with(line + i, ", sizeof"))
            end = i + 1;
    }
    return end ? end : length;
}

void add_wrapped(Text *out, int depth, const char *statements) {
    for (const char *line = statements; *line; line += *line == '\n') {
        const char *end = strchrnul(line, '\n');
        const int further = 4 * depth + (int)strspn(line, " ") + 8;
        for (int indent = 4 * depth; line < end; indent = further) {
            const size_t part = fitting_part(line, (size_t)(end - line),
                                             indent < WIDTH / 2 ? (size_t)(WIDTH - indent) : WIDTH / 2);
            text_add(out, "%*s%.*s\n", indent, "", (int)part, line);
            line += part + (line[part] == ' ');
        }
    }
}

char *rank_condition(const List *list, const ListLine *line) {
    const int64_t *runs = index_key(&list->rank_sets, line->ranks);
    const size_t count = list->rank_sets.keys[line->ranks].length / sizeof *runs;
    Text text = {};
    for (size_t i = 0; i < count; i += 2) {
        const long long first = runs[i], last = runs[i + 1];
        text_add(&text, "%s", i ? " || " : "");
        if (first == last)
            text_add(&text, "rank == %lld", first);
        else if (first == 0 || last + 1 == list->ranks)
            text_add(&text, first ? "rank >= %lld" : "rank <= %lld", first ? first : last);
        else
            text_add(&text, "(rank >= %lld && rank <= %lld)", first, last);
    }
    return text.data;
}

/* Requests lie in one array, so that a call can take several. */
Phrase handle_word(Printer *printer, HandleKind kind, int64_t number) {
#define C_NAME(name) #name,
    static const char *const comms[] = {PREDEFINED_COMMS(C_NAME)};
    static const char *const types[] = {[HANDLE_COMM] = "MPI_Comm",       [HANDLE_GROUP] = "MPI_Group",
                                        [HANDLE_TYPE] = "MPI_Datatype",   [HANDLE_REQUEST] = "MPI_Request",
                                        [HANDLE_OP] = "MPI_Op",           [HANDLE_WINDOW] = "MPI_Win",
                                        [HANDLE_MESSAGE] = "MPI_Message", [HANDLE_GRID] = "int"};
    if (number == LOGGED_UNKNOWN) {
        give_up(printer, "a call uses a handle whose maker is not known");
        number = LOGGED_NULL;
    }
    if (number <= 0 && kind == HANDLE_GRID)
        return phrase_of("(int){-1}");
    if (number <= 0)
        return phrase_of("%s",
                         kind == HANDLE_COMM ? comms[-number] : handle_names[kind].predefined.names[-number]);
    if (kind == HANDLE_REQUEST) {
        declare(&printer->variables, "MPI_Request requests[%zu];", printer->list->handles[kind].count);
        return phrase_of("requests[%lld]", (long long)number - 1);
    }
    const Phrase name = phrase_of("%s%lld", handle_names[kind].stem, (long long)number);
    declare(&printer->variables, "%s %s = %s;", types[kind], name.s,
            kind == HANDLE_GRID   ? "-1"
            : kind == HANDLE_COMM ? comms[0]
                                  : handle_names[kind].predefined.names[0]);
    return name;
}

static Phrase real_word(double real) {
    if (!isfinite(real))
        return phrase_of("%s", real < 0 ? "-1e38" : "1e38");
    const Phrase plain = phrase_of("%g", real);
    return strtod(plain.s, nullptr) == real ? plain : phrase_of("%.17g", real);
}

Phrase number_word(double complex number) {
    if (cimag(number) == 0)
        return real_word(creal(number));
    return phrase_of("%s + %s * I", real_word(creal(number)).s, real_word(cimag(number)).s);
}

void add_array(Printer *printer, const Argument *argument, Value value, Text *text) {
    const bool of_types = argument->kind == ARG_DATATYPES, of_triples = argument->detail == LENGTH_TRIPLES;
    if (value.count == 0)
        return text_add(text, of_triples                        ? "NULL"
                              : of_types                        ? "(MPI_Datatype[]){MPI_BYTE}"
                              : argument->kind == ARG_ADDRESSES ? "(MPI_Aint[]){0}"
                                                                : "(int[]){0}");
    text_add(text, "(%s){",
             of_types                          ? "MPI_Datatype[]"
             : argument->kind == ARG_ADDRESSES ? "MPI_Aint[]"
             : of_triples                      ? "int[][3]"
                                               : "int[]");
    for (int64_t i = 0; i < value.count; i++)
        text_add(text, "%s%s%s%s", i ? ", " : "", of_triples && i % 3 == 0 ? "{" : "",
                 of_types ? handle_word(printer, HANDLE_TYPE, value.items[i]).s
                          : phrase_of("%lld", (long long)value.items[i]).s,
                 of_triples && i % 3 == 2 ? "}" : "");
    text_add(text, "}");
}
