#include "app/bundle/repro/paste.h"

// clang-format off
static const struct {
    const char *headers, *text;
} helpers[HELPERS] = {
    [HELP_START] = {"mpi stdio stdlib string", (const char[]){
#embed "helpers/start.h" suffix(, 0)
    }},
    [HELP_DEATH] = {"signal unistd", (const char[]){
#embed "helpers/death.h" suffix(, 0)
    }},
    [HELP_ERROR] = {"", (const char[]){
#embed "helpers/error.h" suffix(, 0)
    }},
    [HELP_MEMORY] = {"malloc unistd", (const char[]){
#embed "helpers/memory.h" suffix(, 0)
    }},
    [HELP_TIMING] = {"", (const char[]){
#embed "helpers/timing.h" suffix(, 0)
    }},
    [HELP_PEAK] = {"sys/resource", (const char[]){
#embed "helpers/peak.h" suffix(, 0)
    }},
    [HELP_PLACE] = {"", (const char[]){
#embed "helpers/place.h" suffix(, 0)
    }},
    [HELP_MESSAGE] = {"", (const char[]){
#embed "helpers/message.h" suffix(, 0)
    }},
    [HELP_OPERATOR] = {"", (const char[]){
#embed "helpers/operator.h" suffix(, 0)
    }},
    [HELP_IDLE_OPERATOR] = {"", (const char[]){
#embed "helpers/idle_operator.h" suffix(, 0)
    }},
    [HELP_ATTACH] = {"", (const char[]){
#embed "helpers/attach.h" suffix(, 0)
    }},
    [HELP_BLACS] = {"complex", (const char[]){
#embed "helpers/blacs.h" suffix(, 0)
    }},
    [HELP_RANDOM] = {"stdint", (const char[]){
#embed "../../../kernels/entries/random.h" suffix(, 0)
    }},
    [HELP_DOMINANT] = {"", (const char[]){
#embed "../../../kernels/entries/dominant.h" suffix(, 0)
    }},
    [HELP_SPECTRUM] = {"math", (const char[]){
#embed "../../../kernels/entries/spectrum.h" suffix(, 0)
    }},
    [HELP_SAVED] = {"stdint", (const char[]){
#embed "helpers/saved.h" suffix(, 0)
    }},
    [HELP_MATRIX] = {"stdint", (const char[]){
#embed "helpers/matrix.h" suffix(, 0)
    }},
    [HELP_ENTRY] = {"math", (const char[]){
#embed "helpers/entry.h" suffix(, 0)
    }},
    [HELP_EIGENPAIRS] = {"", (const char[]){
#embed "helpers/eigenpairs.h" suffix(, 0)
    }},
    [HELP_VECTORS] = {"", (const char[]){
#embed "helpers/vectors.h" suffix(, 0)
    }},
    [HELP_PIVOTS] = {"", (const char[]){
#embed "helpers/pivots.h" suffix(, 0)
    }},
    [HELP_SINGULAR] = {"", (const char[]){
#embed "helpers/singular.h" suffix(, 0)
    }},
    [HELP_ELPA] = {"elpa/elpa", (const char[]){
#embed "helpers/elpa.h" suffix(, 0)
    }},
};
// clang-format on

const char *paste_number_type(char precision, bool real) {
    if (precision == 'i')
        return "int";
    if (real || precision == 's' || precision == 'd')
        return precision == 's' || precision == 'c' ? "float" : "double";
    return precision == 'c' ? "float complex" : "double complex";
}

static void paste_matrices(const char *precisions, Text *source) {
    for (const char *other = precisions + 1; *other; other++)
        text_add(source,
                 "\n#define Number %s\n#define IS_COMPLEX %d\n#define Matrix Matrix_%c\n#define place "
                 "place_%c\n#define create create_%c\n"
                 "%s#undef Number\n#undef IS_COMPLEX\n#undef Matrix\n#undef place\n#undef create\n",
                 paste_number_type(*other, false), strchr("cz", *other) != nullptr, *other, *other, *other,
                 helpers[HELP_MATRIX].text);
    if (strchr("cz", *precisions))
        text_add(source, "\ntypedef %s Real;\ntypedef %s Number;\n", paste_number_type(*precisions, true),
                 paste_number_type(*precisions, false));
    else
        text_add(source, "\ntypedef %s Number, Real;\n", paste_number_type(*precisions, false));
    text_add(source, "#define IS_COMPLEX %d\n%s", strchr("cz", *precisions) != nullptr,
             helpers[HELP_MATRIX].text);
}

void paste_helpers(const bool wanted[HELPERS], const char *precisions, Text *source) {
    static const char *const headers[] = {"complex", "malloc", "math",   "mpi",          "signal", "stdint",
                                          "stdio",   "stdlib", "string", "sys/resource", "unistd", "elpa/elpa"};
    for (size_t k = 0; k < sizeof headers / sizeof *headers; k++) {
        bool needed = false;
        for (int i = 0; i < HELPERS; i++)
            needed |= wanted[i] && in_word_list(helpers[i].headers, headers[k]);
        if (needed)
            text_add(source, "#include <%s.h>\n", headers[k]);
    }
    for (int i = 0; i < HELPERS; i++)
        if (wanted[i] && i == HELP_MATRIX)
            paste_matrices(precisions, source);
        else if (wanted[i])
            text_add(source, "\n%s", helpers[i].text);
}
