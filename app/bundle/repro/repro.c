#include "app/bundle/repro/repro.h"

#include "app/bundle/repro/pieces.h"
#include "app/deck/case_words.h"
#include "app/deck/deck.h"
#include "diag/findings/findings.h"

#include <ctype.h>

/* Anything that could end the literal or start a trigraph is written in octal. */
static void add_c_string(Text *text, const char *string) {
    text_add(text, "\"");
    for (const unsigned char *c = (const unsigned char *)string; *c; c++)
        text_add(text, *c < ' ' || *c > '~' || strchr("\"\\?", *c) ? "\\%03o" : "%c", *c);
    text_add(text, "\"");
}

static void add_case(const json_t *deck, Text *text) {
    text_add(text, "/* The case. To try another, edit it: .workspace = \"safe\", say. */\n#define CASE");
    size_t line_start = text->length - strlen("#define CASE");
    for (const Key *key = keys; key < keys + key_count; key++) {
        const json_t *value = json_object_get(deck, key->name);
        const char *word = json_text_at(deck, key->name);
        if ((key->workloads && !in_word_list(key->workloads, json_text_at(deck, "workload"))) ||
            in_word_list("force time_limit hang_timeout slow_threshold fail_on probe log_level solve",
                         key->name) ||
            (!word[0] && json_number_value(value) == 0))
            continue;
        if (text->length - line_start > 80) {
            text_add(text, " \\\n   ");
            line_start = text->length;
        }
        text_add(text, " .%s = ", key->name);
        if (key->type == KEY_SWITCH)
            text_add(text, "%d", streq(word, "on"));
        else if (key->type == KEY_GRID)
            text_add(text, "{%ld, %ld}", strtol(word, nullptr, 10),
                     strtol(word + strcspn(word, "x") + (word[strcspn(word, "x")] != 0), nullptr, 10));
        else if (json_is_string(value))
            add_c_string(text, word);
        else
            text_add(text, "%.15g", json_number_value(value));
        text_add(text, ",");
    }
    text_add(text, "\n");
}

typedef struct {
    Text call;
    bool measured, dies;
} Verdict;

static void choose_for_setting(const json_t *report, const json_t *finding, Text *call) {
    const char *name = json_text_at(finding, "setting"),
               *counts = json_text_at(json_array_get(json_object_get(report, "fingerprint"), 1), "counts");
    if (streq(json_text_at(finding, "state"), "unknown") &&
        (islower((unsigned char)name[0]) || starts_with(name, "MPIR_CVAR_"))) {
        text_add(call, "verdict_on_variable(&job, ");
        add_c_string(call, name);
    } else if (strcasestr(name, "allreduce") && json_number_at(report, "ranks") >= 4 && counts[0]) {
        text_add(call, "verdict_on_fingerprint(&job, ");
        add_c_string(call, json_text_at(finding, "expected_shape"));
        text_add(call, ", ");
        add_c_string(call, counts);
    }
}

/* The call, without its closing bracket; empty where there is none for the finding. */
static Verdict choose_verdict(const json_t *report, const json_t *finding) {
    const char *id = json_text_at(finding, "id");
    Verdict verdict = {.dies = finding_kind(id).dies};
    if (verdict.dies || in_word_list("wrong-result not-converged", id)) {
        text_add(&verdict.call, "verdict_on_checks(&job, \"%s\"", id);
    } else if (streq(id, "not-reproducible")) {
        text_add(&verdict.call, "verdict_on_bits(&job");
    } else if (streq(id, "setting-ignored")) {
        choose_for_setting(report, finding, &verdict.call);
    } else if (streq(id, "memory-growth") ||
               (streq(id, "memory-limit") && json_object_get(finding, "peak_bytes"))) {
        text_add(&verdict.call, "verdict_on_%s(&job", streq(id, "memory-growth") ? "growth" : "peak");
        verdict.measured = true;
    } else if (streq(id, "slow-setup") && !streq(json_text_at(finding, "phase"), "handshake") &&
               !starts_with(json_text_at(finding, "phase"), "survey") && !json_object_get(report, "watch")) {
        text_add(&verdict.call, "verdict_on_setup(&job, ");
        add_c_string(&verdict.call, json_text_at(finding, "phase"));
        verdict.measured = true;
    }
    return verdict;
}

bool repro_can_judge(const json_t *report, const json_t *finding) {
    Verdict verdict = choose_verdict(report, finding);
    const bool can = verdict.call.length > 0;
    text_free(&verdict.call);
    return can;
}

/* A word of the deck that goes into a name in the source. */
static const char *choice(const json_t *deck, const char *key) {
    return in_word_list(key_find(key)->choices, json_text_at(deck, key)) ? json_text_at(deck, key)
                                                                         : key_find(key)->fallback;
}

static void add_glue(const json_t *report, const Verdict *verdict, Text *glue) {
    const json_t *deck = json_object_get(report, "deck");
    const char *workload = choice(deck, "workload"), *solver = choice(deck, "solver");
    text_add(glue, "static const Case the_case = {CASE};\nstatic Job job = {.c = &the_case");
    if (streq(solver, "warm"))
        text_add(glue, ", .solver = &solver_evd, .density_method = &scf_warm_method");
    else if (in_word_list("scf eigen linear", workload))
        text_add(glue, streq(workload, "linear") ? ", .method = &linear_%s" : ", .solver = &solver_%s", solver);
    text_add(glue, "%s%s};\n\nstatic void run_case(void) {\n",
             json_text_at(deck, "matrix")[0] ? ", .load = matrix_file_load, .blame = diagonalise_blame" : "",
             json_number_at(deck, "electrons") > 0 ? ", .band_energy = density_band_energy" : "");
    if (json_text_at(deck, "geometry")[0])
        text_add(glue, "    xyz_read(the_case.geometry, &job.geometry);\n");
    if (verdict->measured)
        text_add(glue, "    repro_measure();\n");
    if (verdict->dies) /* ten times the steps so far, or the run's own patience */
        text_add(glue, "    repro_expect_death(&job, %.0f); /* seconds for a step */\n",
                 2 + json_number_at(deck, "hang_timeout") +
                     10 * json_number_at(report, "seconds") /
                         (1 + json_number_at(json_object_get(report, "result"), "steps")));
    text_add(glue,
             "    repro_run(&job, %s_run, &scalar_%s);\n}\n\nstatic int verdict(void) {\n    return %s);\n}\n",
             workload, choice(deck, "scalar"),
             verdict->call.length ? verdict->call.data : "verdict_on_checks(&job, \"failed check\"");
}

char *repro_source(const json_t *report, const json_t *finding) {
    Verdict verdict = choose_verdict(report, finding);
    Text text = {}, includes = {}, body = {}, glue = {};
    add_glue(report, &verdict, &glue);
    pieces_gather(glue.data, verdict.measured, &includes, &body);
    text_add(&text,
             "/* A reproducer made by miniscf from its own source; report.md tells what was seen.\n *\n"
             " * `sh run.sh` builds it against MPI and ScaLAPACK, and runs it on %.0f rank(s).\n *\n"
             " * It prints a measurement and a verdict line, and exits 1 if %s and 0 if not. run.sh adds the\n"
             " * recorded settings. The library calls are in the section app/workloads/%s.c and the kernels "
             "that it calls. */\n"
             "#define _GNU_SOURCE\n#include <mpi.h>\n\n",
             (double)case_ranks(report), verdict.call.length ? "the finding shows" : "a check fails",
             choice(json_object_get(report, "deck"), "workload"));
    Deck defaults;
    deck_init(&defaults);
    json_t *deck = deck_json(&defaults); /* for the keys that a record of an earlier release lacks */
    json_object_update(deck, json_object_get(report, "deck"));
    add_case(deck, &text);
    json_decref(deck);
    text_add(
        &text,
        "\nstatic void run_case(void);\nstatic int verdict(void);\n\n"
        "int main(int argc, char **argv) {\n    if (MPI_Init(&argc, &argv) != MPI_SUCCESS)\n        return "
        "2;\n    run_case();\n"
        "    const int shows = verdict();\n    return MPI_Finalize() == MPI_SUCCESS ? shows : 2;\n}\n\n"
        "#pragma GCC diagnostic ignored \"-Wmissing-field-initializers\"\n%s%s\n/* ---- this case ---- */\n%s",
        includes.data, body.data, glue.data);
    Text *const spent[] = {&verdict.call, &includes, &body, &glue};
    for (size_t i = 0; i < sizeof spent / sizeof(Text *); i++)
        text_free(spent[i]);
    return text.data;
}

char *repro_script(const json_t *report) {
    Text text = {};
    text_add(&text,
             "#!/bin/sh\n# Builds repro.c and runs it with the recorded settings. MPICC, LIBS and LAUNCHER "
             "override the guesses.\n"
             "cd \"$(dirname \"$0\")\" || exit 2\n\nexport OMP_NUM_THREADS=%.0f\n",
             json_number_at(json_array_get(json_object_get(report, "nodes"), 0), "blas_threads") +
                 !json_array_size(json_object_get(report, "nodes")));
    json_t *settings = case_settings(report), *value;
    const char *name;
    json_object_foreach (settings, name, value) {
        if (streq(name, "LD_PRELOAD"))
            continue;
        text_add(&text, "export %s=", name);
        case_add_quoted(&text, json_string_value(value));
        text_add(&text, "\n");
    }
    json_decref(settings);
    const char *file = json_text_at(json_object_get(json_object_get(report, "stack"), "scalapack"), "file");
    text_add(&text,
             "\nMPICC=${MPICC:-mpicc}\nif [ -z \"$LIBS\" ]; then\n"
             "    case $($MPICC -show) in *mpich*) family=mpich ;; *) family=openmpi ;; esac\n"
             "    case $($MPICC -print-file-name=libscalapack-$family.so) in\n"
             "    /*) LIBS=\"-lscalapack-$family -lopenblas\" ;;\n    *) LIBS=\"%s\" ;;\n    esac\n%sfi\n"
             "$MPICC -O2 $CFLAGS repro.c -o repro $LIBS -ldl -lm || exit 2\n"
             "{ ${LAUNCHER:-mpirun -np %.0f} ./repro; echo $? >repro.status; } | tee repro.out\n"
             "# A launcher that fails by itself exits 1 too.\n"
             "grep -q 'the case starts' repro.out || { echo 'run.sh: the case did not start' >&2; exit 2; }\n"
             "exit \"$(cat repro.status)\"\n",
             strstr(file, "mkl")
                 ? "-lmkl_scalapack_lp64 -lmkl_intel_lp64 -lmkl_sequential -lmkl_core -lmkl_blacs_intelmpi_lp64"
                 : "-lscalapack -lopenblas",
             starts_with(json_text_at(json_object_get(report, "deck"), "solver"), "elpa")
                 ? "    LIBS=\"$(pkg-config --cflags --libs elpa) $LIBS\"\n"
                 : "",
             (double)case_ranks(report));
    return text.data;
}
