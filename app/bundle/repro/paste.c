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

void paste_helpers(const bool wanted[HELPERS], Text *source) {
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
        if (wanted[i])
            text_add(source, "\n%s", helpers[i].text);
}
