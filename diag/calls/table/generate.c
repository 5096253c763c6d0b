/* A tool of the build: reads the names of mpi.h's functions, one a line, and prints a wrapper for every
 * spelling of them and of the table's library routines (diag/probe/wrapper.h). */
#include "diag/base/text.h"
#include "diag/calls/routine.h"
#include "diag/calls/table/seen.h"

#include <ctype.h>

enum { MOST_FUNCTIONS = 4096 };

static char *functions[MOST_FUNCTIONS];
static int function_count, symbol_count;
static Text wrappers, symbols;

static int function_number(const char *name) {
    for (int i = 0; i < function_count; i++)
        if (streq(functions[i], name))
            return i;
    if (function_count == MOST_FUNCTIONS)
        abort();
    functions[function_count] = text_format("%s", name);
    return function_count++;
}

/* Takes `symbol` over. */
static void wrap(const char *name, const char *convention, char precision, char *symbol) {
    const char *shape = seen_matches(real_valued, name) ? "REAL"
                        : starts_with(name, "MPI_")     ? "NARROW"
                                                        : "WIDE";
    text_add(&wrappers, "WRAP_%s(wrapper_%d, \"%s\", %d)\n", shape, symbol_count, symbol, symbol_count);
    text_add(&symbols, "    {\"%s\", &functions[%d], SHAPE_%s, %s, %d},\n", symbol, function_number(name),
             shape, convention, precision);
    symbol_count++;
    free(symbol);
}

static char *in_case(int (*change)(int), char *text) {
    for (char *c = text; *c; c++)
        *c = (char)change((unsigned char)*c);
    return text;
}

/* Open MPI's Fortran bindings go straight to the PMPI names, and convert each handle on the way. */
static void wrap_mpi(const char *name) {
    static const char *const fortran_endings[] = {"_", "_f08_", "_f08ts_"};
    wrap(name, "BY_VALUE", 0, text_format("%s", name));
    if (seen_matches("MPI_*_[cf]2[cf]* MPI_*_f082[cf]", name))
        return;
    wrap(name, "BY_VALUE", 0, text_format("P%s", name));
    for (size_t i = 0; i < 3 && !seen_matches("*_c", name); i++)
        wrap(name, "FORTRAN_MPI", 0, in_case(tolower, text_format("%s%s", name, fortran_endings[i])));
}

/* MKL has each routine in three spellings. BLACS and the redistributions have a C interface too. */
static void wrap_library(const char *name) {
    if (starts_with(name, "elpa_"))
        return;
    wrap(name, "BY_REFERENCE", 0, text_format("%s_", name));
    wrap(name, "BY_REFERENCE", 0, text_format("%s", name));
    wrap(name, "BY_REFERENCE", 0, in_case(toupper, text_format("%s", name)));
    if (name[0] != 'p' || strstr(name, "mr2d"))
        wrap(name, "BY_VALUE", 0, text_format("C%s", name));
}

/* A procedure of the module elpa_impl, as gfortran, Intel's, NVIDIA's, LLVM's and Cray's compilers name it. */
static void wrap_elpa_procedure(const char *name, char precision, const char *procedure) {
    wrap(name, "GFORTRAN_OBJECT", precision, text_format("__elpa_impl_MOD_%s", procedure));
    wrap(name, "UNREADABLE", precision, text_format("elpa_impl_mp_%s_", procedure));
    wrap(name, "UNREADABLE", precision, text_format("elpa_impl_%s_", procedure));
    wrap(name, "UNREADABLE", precision, text_format("_QMelpa_implP%s", procedure));
    wrap(name, "UNREADABLE", precision, text_format("%s$elpa_impl_", procedure));
}

/* Releases before 2022 lack the a_h_a ("all host arrays"), and those from 2025 spell the type out too. */
static void wrap_elpa(const ElpaRoutine *routine) {
    static const struct {
        char precision;
        const char *brief, *full;
    } types[] = {
        {'s', "f", "float"}, {'d', "d", "double"}, {'c', "fc", "float_complex"}, {'z', "dc", "double_complex"}};
    for (size_t i = 0; i < 4; i++) {
        const char precision = types[i].precision;
        for (int host = 0; host < 2; host++) {
            char *procedure = text_format("elpa_%s_%s%s", routine->stem, host ? "a_h_a_" : "", types[i].brief);
            wrap_elpa_procedure(routine->name, precision, procedure);
            wrap(routine->name, "BY_VALUE", precision, procedure);
        }
        wrap(routine->name, "BY_VALUE", precision, text_format("elpa_%s_%s", routine->stem, types[i].full));
        wrap(routine->name, "UNREADABLE", precision,
             text_format("elpa_%s_d_ptr_%s", routine->stem, types[i].brief));
        wrap(routine->name, "UNREADABLE", precision,
             text_format("__elpa_impl_MOD_elpa_%s_d_ptr_%s", routine->stem, types[i].brief));
    }
}

static void wrap_elpa_c(const char *name) {
    wrap(name, "BY_VALUE", 0, text_format("%s", name));
}

static void for_each_name(const char *prefix, const char *names, void (*act)(const char *name)) {
    for (; *names; names += strspn(names, " ")) {
        const size_t length = strcspn(names, " ");
        char *name = text_format("%s%.*s", prefix, (int)length, names);
        act(name);
        free(name);
        names += length;
    }
}

int main(void) {
    for (char name[128]; scanf("%127s", name) == 1;)
        wrap_mpi(name);
    if (symbol_count == 0) {
        fputs("no function was found in mpi.h\n", stderr);
        return 1;
    }
    for (const Routine *row = library_routines; row->names; row++)
        for_each_name("", row->names, wrap_library);
    for_each_name("", seen_blacs, wrap_library);
    for (const SeenFamily *family = seen_families; family->stems; family++)
        for (const char *precision = family->precisions; *precision; precision++)
            for_each_name((char[]){'p', *precision, '\0'}, family->stems, wrap_library);
    for (const ElpaRoutine *routine = elpa_typed_routines; routine->stem; routine++)
        wrap_elpa(routine);
    for_each_name("", elpa_c_routines, wrap_elpa_c);
    wrap_elpa_c("elpa_setup");
    wrap_elpa_procedure("elpa_setup", 0, "elpa_setup");
    wrap_elpa_procedure("elpa_deallocate", 0, "elpa_destroy");

    printf("/* Made by diag/calls/table/generate.c. */\n#include \"diag/probe/wrapper.h\"\n\n");
    printf("static Function functions[] = {\n");
    for (int i = 0; i < function_count; i++)
        printf("    {\"%s\"},\n", functions[i]);
    printf("};\n\nstatic Symbol symbols[] = {\n%s};\n\n%s", symbols.data, wrappers.data);
    return fflush(stdout) != 0;
}
