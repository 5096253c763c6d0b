/* run.sh */
#include "app/bundle/reproducer.h"
#include "app/deck/case_words.h"

static const char FIND_SCALAPACK[] = {
#embed "script/scalapack.sh" suffix(, 0)
};

/* Launchers differ in what they pass to other nodes, so env sets each variable again on every rank. */
static void add_settings(const Reproducer *reproducer, Text *text, Text *passed) {
    Pairs settings = pairs_copy(&reproducer->settings);
    if (!pairs_get(&settings, "OMP_NUM_THREADS"))
        pairs_set(&settings, "", "OMP_NUM_THREADS", "%lld",
                  reproducer->threads > 0 ? (long long)reproducer->threads : 1);
    text_add(passed, "env");
    PAIRS_EACH (&settings, setting) {
        text_add(text, "export %s=", setting->name);
        case_add_quoted(text, setting->value);
        text_add(text, "\n");
        text_add(passed, " %s=\"$%s\"", setting->name, setting->name);
    }
    if (reproducer->lacks_preload)
        text_add(text, "echo 'run.sh: the recorded run had a library in LD_PRELOAD, which is left out here'\n");
    if (reproducer->lacks_settings)
        text_add(text,
                 "echo 'run.sh: the recorded run had further settings, whose names or values were withheld'\n");
    pairs_free(&settings);
}

static void add_launcher(const Reproducer *reproducer, Text *text) {
    const Numbers *placement = &reproducer->placement;
    const int64_t ranks = reproducer->ranks;
    if (placement->count < 2)
        return text_add(text, "LAUNCHER=${LAUNCHER:-${MPIRUN:-mpirun} -np %lld}\n", (long long)ranks);
    Text counts = {}, hosts = {};
    for (size_t i = 0; i < placement->count; i++) {
        text_add(&counts, "%s%lld", i ? " + " : "", (long long)placement->items[i]);
        text_add(&hosts, "%s${%zu}:%lld", i ? "," : "", i + 1, (long long)placement->items[i]);
    }
    text_add(text,
             "if [ -z \"$LAUNCHER\" ]; then\n"
             "    set -- ${HOSTS:-$(scontrol show hostnames 2>/dev/null)}\n"
             "    [ $# -ge %zu ] || stop \"this case needs %zu nodes, with %s ranks: set HOSTS='first second "
             "...', or LAUNCHER\"\n"
             "    case $(${MPIRUN:-mpirun} --version 2>&1) in *Open*) option=-H ;; *) option=-hosts ;; esac\n"
             "    LAUNCHER=\"${MPIRUN:-mpirun} $option %s -np %lld\"\nfi\n",
             placement->count, placement->count, counts.data, hosts.data, (long long)ranks);
    text_free(&counts);
    text_free(&hosts);
}

/* A launcher that fails by itself exits 1 too, so the output decides. */
static void add_build_and_run(const Reproducer *reproducer, const char *passed, Text *text) {
    text_add(text, "MPICC=${MPICC:-mpicc}\n%s",
             reproducer->repro.needs_scalapack ? strchr(FIND_SCALAPACK, '\n') + 1 : "");
    text_add(text, "$MPICC -O2 $CFLAGS repro.c -o repro $LIBS -lm || stop 'repro.c did not build'\n\n");
    if (reproducer->launches > 1)
        text_add(text, "# This kind of fault may show in only some launches.\n");
    text_add(text,
             "for launch in $(seq \"${LAUNCHES:-%lld}\"); do\n"
             "    { $LAUNCHER %s ./repro $EXTRA_WORK </dev/null 2>&1; echo \"status $?\"; } | tee repro.out\n"
             "    grep -q 'FAULT on rank' repro.out && echo \"run.sh: the fault showed in launch $launch\" && "
             "exit 1\n"
             "    grep -q '^PASSED' repro.out && grep -qx 'status 0' repro.out || stop 'the program ended in "
             "another way, so nothing is known'\n"
             "done\n",
             (long long)reproducer->launches, passed);
}

char *reproducer_script(const Reproducer *reproducer) {
    if (!reproducer->repro.source && !reproducer->runs_deck && !reproducer->has_list)
        return nullptr;
    Text text = {}, passed = {};
    text_add(&text,
             "#!/bin/sh\n# Runs the case with the recorded settings. It exits 1 if the fault shows, 0 if not, "
             "and 2 if it cannot tell.\n"
             "# These variables override its guesses: %s, MPIRUN, HOSTS and LAUNCHER.\n"
             "cd \"$(dirname \"$0\")\" || exit 2\nstop() {\n    echo \"run.sh: $1\" >&2\n    exit 2\n}\n\n",
             reproducer->repro.source ? "MPICC, CFLAGS, LIBS, LAUNCHES, EXTRA_WORK" : "MINISCF");
    add_settings(reproducer, &text, &passed);
    add_launcher(reproducer, &text);
    if (reproducer->repro.source)
        add_build_and_run(reproducer, passed.data, &text);
    else
        text_add(&text,
                 "MINISCF=$(command -v \"${MINISCF:-miniscf}\") || stop 'this case needs miniscf, built on the "
                 "stack under test: set MINISCF'\n"
                 "rm -rf again\n$LAUNCHER %s \"$MINISCF\" run %s -o again </dev/null\n"
                 "\"$MINISCF\" report again --format json >again.json\n"
                 "grep -q '\"id\": \"%s\"' again.json && exit 1\n"
                 "grep -q '^  \"status\": \"ok\"' again.json || stop 'the run ended in another way, so nothing "
                 "is known'\n",
                 passed.data, reproducer->runs_deck ? "case.deck" : "workload=replay calls=" CASE_CALLS,
                 reproducer->finding.s);
    text_free(&passed);
    return text.data;
}
