/* A call of BLACS, PBLAS, ScaLAPACK or ELPA as C, from its row of the table. */
#include "app/bundle/repro/printer.h"
#include "diag/base/pairs.h"
#include "kernels/replay/saved.h"

#include <math.h>

/* Some routines write more than the first entry during a query. */
enum { QUERY_ENTRIES = 64 };

static const char *array_type(const Call *call, const char *name) {
    if (name[0] == 'i')
        return "int";
    if (streq(name, "equed"))
        return "char";
    return paste_number_type(call->signature->precision, !in_word_list("work tau a dot", name));
}

static void print_grid(Printer *printer) {
    const Call *call = printer->call;
    const int64_t number = call->values[0].items[0];
    const Value members = call_value(call, "usermap");
    const Phrase comm = handle_word(printer, HANDLE_COMM, call_grid_parent(call));
    const Phrase grid = number > 0 ? handle_word(printer, HANDLE_GRID, number) : phrase_of("outside");
    const long long rows = call_integer(call, "nprow", 1), cols = call_integer(call, "npcol", 1);
    Text text = {};
    if (number <= 0)
        declare(&printer->variables, "int outside;");
    say(printer, "%s = Csys2blacs_handle(%s);", grid.s, comm.s);
    if (members.count) {
        declare(&printer->prototypes, "void Cblacs_gridmap(int *, int *, int, int, int);");
        text_add(&text, "Cblacs_gridmap(&%s, ", grid.s);
        add_array(printer, &(Argument){.kind = ARG_INTEGERS}, members, &text);
        text_add(&text, ", %lld, %lld, %lld);", rows, rows, cols);
    } else {
        text_add(&text, "Cblacs_gridinit(&%s, \"%c\", %lld, %lld);", grid.s,
                 call_integer(call, "order", 'R') == 'C' ? 'C' : 'R', rows, cols);
    }
    if (call->signature->is_elpa) {
        printer->helpers[HELP_ELPA] = true;
        declare(&printer->variables, "elpa_t object%lld = NULL;", (long long)number);
        say(printer, "%s", text.data);
        text_free(&text);
        text_add(&text, "object%lld = elpa_object(%s, %s, %lld, %lld, %lld);", (long long)number, grid.s,
                 comm.s, (long long)call_integer(call, "na", 0), (long long)call_integer(call, "nev", 0),
                 (long long)call_integer(call, "nblk", 0));
    }
    say_call(printer, text.data);
    if (call_grid_parent(call) != LOGGED_WORLD) {
        declare(&printer->prototypes, "void Cfree_blacs_system_handle(int);");
        say(printer, "Cfree_blacs_system_handle(Csys2blacs_handle(%s));", comm.s);
    }
    text_free(&text);
}

static void print_grid_end(Printer *printer) {
    const int64_t number = printer->call->values[0].items[0];
    const Phrase grid = handle_word(printer, HANDLE_GRID, number);
    declare(&printer->prototypes, "void Cblacs_gridexit(int);");
    if (printer->call->signature->is_elpa)
        say(printer, "elpa_deallocate(object%lld, INT(0));", (long long)number);
    say_call(printer, phrase_of("if (%s >= 0) Cblacs_gridexit(%s);", grid.s, grid.s).s);
}

/* The helper reads the form that watch writes. */
static void add_saved(Printer *printer, const char *name, Text *text) {
    char *path = saved_path(printer->list, name), head[80] = "";
    FILE *file = fopen(path, "r");
    if (!file || !fgets(head, sizeof head, file) || !strstr(head, " array ") || !strstr(head, " general") ||
        fgetc(file) == '%')
        give_up(printer, "repro.c cannot read this kind of matrix file");
    if (file)
        fclose(file);
    free(path);
    printer->helpers[HELP_SAVED] = true;
    text_add(text, ", .entry = saved_entry, .seed = %ld", strtol(name + strlen("matrix"), nullptr, 10));
}

static void add_entries(Printer *printer, const Call *call, int at, Text *text) {
    const char *name = call->signature->arguments[at].name;
    const Content content = recipe_need(call, name).content;
    const bool checked = printer->at_fault && printer->sign == SIGN_ANSWER;
    if (call->files && call->files[at])
        return add_saved(printer, call->files[at], text);
    if (!recipe_reads(call, name) || (!checked && recipe_proof(call) == PROOF_COPY) ||
        call->signature->precision == 'i')
        return;
    printer->helpers[HELP_RANDOM] = true;
    printer->helpers[HELP_DOMINANT] |= content == CONTENT_DOMINANT;
    printer->helpers[HELP_SPECTRUM] |= content == CONTENT_SPECTRUM;
    text_add(text, ", .entry = %s_entry, .seed = %d",
             content == CONTENT_DOMINANT   ? "dominant"
             : content == CONTENT_SPECTRUM ? "spectrum"
                                           : "random",
             operand_seed(at));
}

static void say_matrix(Printer *printer, const Call *call, int at) {
    const char *name = call->signature->arguments[at].name;
    const int64_t *matrix = call->values[at].items;
    const MatrixNeed need = recipe_need(call, name);
    const struct {
        const char *name;
        int64_t value;
    } fields[] = {{"m", matrix[MATRIX_M]},
                  {"n", matrix[MATRIX_N]},
                  {"mb", matrix[MATRIX_MB]},
                  {"nb", matrix[MATRIX_NB]},
                  {"rsrc", matrix[MATRIX_RSRC]},
                  {"csrc", matrix[MATRIX_CSRC]},
                  {"padding", matrix[MATRIX_PADDING]},
                  {"top", matrix[MATRIX_I] - 1},
                  {"left", matrix[MATRIX_J] - 1},
                  {"rows", need.rows == matrix[MATRIX_M] ? 0 : need.rows},
                  {"cols", need.cols == matrix[MATRIX_N] ? 0 : need.cols}};
    Text text = {};
    const char precision = call->signature->precision;
    if (!strchr(printer->precisions, precision))
        printer->precisions[strlen(printer->precisions)] = precision;
    const Phrase suffix = precision == printer->precisions[0] ? (Phrase){} : phrase_of("_%c", precision);
    text_add(&text, "Matrix%s %s = create%s((Matrix%s){.context = %s", suffix.s, name, suffix.s, suffix.s,
             handle_word(printer, HANDLE_GRID, matrix[MATRIX_GRID]).s);
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++) {
        if (fields[i].value < 0)
            give_up(printer, "repro.c cannot make a matrix that is replicated, or has a negative padding");
        if (fields[i].value > 0)
            text_add(&text, ", .%s = %lld", fields[i].name, (long long)fields[i].value);
    }
    if (need.rows > 0 && need.cols > 0)
        add_entries(printer, call, at, &text);
    say(printer, "%s});", text.data);
    printer->helpers[HELP_MATRIX] = true;
    text_free(&text);
}

/* Pivots, eigenvalues, the buffer of a BLACS message and the like, with room for any of them. */
static long long array_entries(const Printer *printer, const Call *call) {
    double most = (double)call_integer(call, "lda", 0) * (double)call_integer(call, "n", 0);
    for (int i = 0; i < call->signature->count; i++)
        for (int k = MATRIX_M;
             call->signature->arguments[i].kind == ARG_MATRIX && call->values[i].items && k <= MATRIX_NB; k++)
            most = fmax(most, 8 * (double)call->values[i].items[k]);
    return 100 * (long long)ceil((most + 2 * (double)printer->list->ranks + QUERY_ENTRIES) / 100);
}

static bool is_queried(const Call *call, int at) {
    return call->signature->arguments[at].kind == ARG_WORKSPACE_SIZE && call->values[at].items[0] < 0;
}

/* A call of ELPA's needs only its twin's matrices and eigenvalues. */
static bool has_variable(const Printer *printer, const Call *call, int at) {
    const Argument *argument = &call->signature->arguments[at];
    if (argument->kind == ARG_MATRIX)
        return call->values[at].items;
    if (call != printer->call)
        return in_word_list("w info", argument->name);
    return argument->kind == ARG_UNLOGGED || argument->kind == ARG_WORKSPACE ||
           argument->kind == ARG_WORKSPACE_SIZE || argument->kind == ARG_RESULT;
}

static void say_variables(Printer *printer, const Call *call, bool queries, Text *freeing) {
    Text integers = {};
    Pairs arrays = {}; /* by type */
    for (int i = 0; i < call->signature->count; i++) {
        const Argument *argument = &call->signature->arguments[i];
        const char *name = argument->name;
        if (!has_variable(printer, call, i))
            continue;
        if (argument->kind == ARG_RESULT || argument->kind == ARG_WORKSPACE_SIZE) {
            text_add(&integers, "%s%s = %lld", integers.length ? ", " : "int ", name,
                     argument->kind == ARG_RESULT ? 0
                     : queries                    ? -1
                                                  : (long long)call->values[i].items[0]);
            continue;
        }
        text_add(freeing, "%sfree(%s%s)", freeing->length ? ", " : "", name,
                 argument->kind == ARG_MATRIX ? ".data" : "");
        if (argument->kind == ARG_MATRIX) {
            say_matrix(printer, call, i);
            continue;
        }
        const long long entries = argument->kind == ARG_UNLOGGED ? array_entries(printer, call)
                                  : queries || call->values[i + 1].items[0] < QUERY_ENTRIES
                                      ? QUERY_ENTRIES
                                      : call->values[i + 1].items[0];
        const char *type = array_type(call, name);
        pairs_set(&arrays, "", type, "%s%s*%s = calloc(%lld, sizeof *%s)",
                  pairs_get(&arrays, type) ? pairs_get(&arrays, type) : "",
                  pairs_get(&arrays, type) ? ", " : "", name, entries, name);
    }
    PAIRS_EACH (&arrays, of_type)
        say(printer, "%s %s;", of_type->name, of_type->value);
    if (integers.length)
        say(printer, "%s;", integers.data);
    if (call == printer->call && signature_find(call->signature, "equed") >= 0)
        say(printer, "*equed = 'N';");
    if (in_word_list("getrs getri", recipe_stem(call)))
        say(printer, "for (int i = 0; i < a.desc[8]; i++) /* no row is exchanged */\n    ipiv[i] = (i / a.mb * "
                     "a.nprow + (a.myrow + a.nprow - a.rsrc) %% a.nprow) * a.mb + i %% a.mb + 1;");
    text_free(&integers);
    pairs_free(&arrays);
}

/* Adds the argument's parameter to the prototype, and its value to the call. The first matrix stands in for one
 * that the call does not read. */
static void add_argument(Printer *printer, int at, Text *prototype, Text *text) {
    const Call *call = printer->call;
    const Argument *argument = &call->signature->arguments[at];
    const char *name = argument->name;
    const int64_t *items = call->values[at].items;
    if (argument->kind == ARG_MATRIX) {
        const int from = items ? at : signature_find_kind(call->signature, ARG_MATRIX);
        const char *matrix = call->signature->arguments[from].name;
        text_add(prototype, "void *%s, int *i%s, int *j%s, int *desc%s", name, name, name, name);
        text_add(text, "%s.data, INT(%lld), INT(%lld), %s.desc", matrix,
                 (long long)call->values[from].items[MATRIX_I], (long long)call->values[from].items[MATRIX_J],
                 matrix);
    } else if (argument->kind == ARG_LETTER) {
        text_add(prototype, "const char *%s", name);
        text_add(text, "\"%c\"", strchr("\"\\", (int)items[0]) ? ' ' : (char)items[0]);
    } else if (argument->kind == ARG_REAL || argument->kind == ARG_SCALAR) {
        const bool is_complex = argument->kind == ARG_SCALAR && strchr("cz", call->signature->precision);
        const char *type = paste_number_type(call->signature->precision, !is_complex);
        text_add(prototype, "%s *%s", type, name);
        text_add(text, "&(%s){%s}", type,
                 number_word(complex_of(logged_real(items[0]), is_complex ? logged_real(items[1]) : 0)).s);
    } else if (argument->kind == ARG_UNLOGGED || argument->kind == ARG_WORKSPACE) {
        text_add(prototype, "%s *%s", array_type(call, name), name);
        text_add(text, "%s", name);
    } else {
        text_add(prototype, "int *%s", name);
        if (argument->kind == ARG_INTEGER)
            text_add(text, "INT(%lld)", (long long)items[0]);
        else
            text_add(text, "&%s",
                     argument->kind == ARG_HANDLE ? handle_word(printer, HANDLE_GRID, items[0]).s : name);
    }
}

/* Each letter has a hidden length after the last argument. */
static char *fortran_call(Printer *printer) {
    const Signature *signature = printer->call->signature;
    Text prototype = {}, text = {};
    for (int i = 0; i < signature->count; i++) {
        text_add(&prototype, "%s", i ? ", " : "");
        text_add(&text, "%s", i ? ", " : phrase_of("%s_(", printer->call->name).s);
        add_argument(printer, i, &prototype, &text);
    }
    for (int i = 0; i < signature->count; i++)
        if (signature->arguments[i].kind == ARG_LETTER) {
            text_add(&prototype, ", size_t");
            text_add(&text, ", 1");
        }
    declare(&printer->prototypes, "void %s_(%s);", printer->call->name, prototype.data);
    text_add(&text, ");");
    text_free(&prototype);
    return text.data;
}

static char *elpa_call(Printer *printer, const Call *twin) {
    const Call *call = printer->call;
    const long long object = call_integer(call, "handle", 0);
    const char *type = paste_number_type(twin->signature->precision, false);
    const bool generalized = streq(call->name, "elpa_generalized");
    Text text = {};
    say(printer, "elpa_set_integer(object%lld, \"solver\", %lld, &info);", object,
        (long long)call_integer(call, "solver", 1));
    text_add(&text, "%s(object%lld, (%s *)a.data, ",
             generalized                            ? "elpa_generalized_eigenvectors"
             : streq(call->name, "elpa_invert_trm") ? "elpa_invert_triangular"
                                                    : call->name,
             object, type);
    text_add(&text, "%s%s%s", generalized ? "b.data, " : "",
             signature_find(call->signature, "w") >= 0 ? "w, " : "",
             signature_find(call->signature, "z") >= 0 ? "z.data, " : "");
    text_add(&text, "%s&info);",
             generalized ? phrase_of("%lld, ", (long long)call_integer(call, "is_already_decomposed", 0)).s
                         : "");
    return text.data;
}

/* As a program would, it takes the answer as it is, though single precision may have rounded it down. */
static void say_query(Printer *printer, const char *statement) {
    const Call *call = printer->call;
    Text format = {}, values = {};
    say(printer, "%s", statement);
    for (int i = 1; i < call->signature->count; i++) {
        const char *size = call->signature->arguments[i].name, *array = call->signature->arguments[i - 1].name;
        if (call->signature->arguments[i].kind != ARG_WORKSPACE_SIZE)
            continue;
        const Phrase value = is_queried(call, i) ? phrase_of("(int)*%s", array)
                                                 : phrase_of("%lld", (long long)call->values[i].items[0]);
        say(printer, "%s = %s%s, free(%s), %s = calloc((size_t)%s + %d, sizeof *%s);", size, value.s,
            printer->at_fault ? " + extra" : "", array, array, size, QUERY_ENTRIES, array);
        text_add(&format, " %s=%%d", size);
        text_add(&values, ", %s", size);
    }
    if (printer->at_fault)
        declare(&printer->variables, "const int extra = argc > 1 ? atoi(argv[1]) : 0;");
    if (printer->at_fault && printer->one_scope)
        say(printer, "printf(\"rank %%d, after a workspace query:%s\\n\", rank%s);", format.data, values.data);
    text_free(&format);
    text_free(&values);
}

void print_library_call(Printer *printer) {
    const ListCall *listed = printer->list->calls[printer->line->call];
    const Call *call = listed->twin ? &listed->twin->call : printer->call;
    printer->helpers[HELP_BLACS] = true;
    if (call->signature->role == ROLE_GRID)
        return print_grid(printer);
    if (call->signature->arguments[0].kind == ARG_FREED_HANDLE)
        return print_grid_end(printer);
    bool queries = false;
    for (int i = 0; !listed->twin && i < call->signature->count; i++)
        queries |= is_queried(call, i);
    Text freeing = {};
    printer->declares = true;
    say_variables(printer, call, queries, &freeing);
    char *statement = listed->twin ? elpa_call(printer, call) : fortran_call(printer);
    if (queries)
        say_query(printer, statement);
    const Phrase count = listed->twin ? phrase_of("%lld", (long long)call_integer(printer->call, "nev", 0))
                         : signature_find(call->signature, "range") >= 0
                             ? phrase_of("m")
                             : phrase_of("%lld", (long long)call_integer(call, "n", 0));
    char *check =
        printer->at_fault && printer->sign == SIGN_ANSWER ? library_check(printer, call, count.s) : nullptr;
    say_call(printer, statement);
    if (check)
        say(printer, "%s", check);
    if (freeing.length && !printer->one_scope)
        say(printer, "%s;", freeing.data);
    text_free(&freeing);
    free(statement);
    free(check);
}
