#include "app/bundle/inputs.h"
#include "app/bundle/scrub.h"
#include "app/bundle/ticket.h"
#include "app/case_words.h"
#include "app/command.h"
#include "app/launch.h"
#include "app/repro/repro.h"
#include "diag/report/report.h"
#include "diag/stack/stack.h"
#include "kernels/failure.h"

#include <errno.h>
#include <unistd.h>

typedef struct {
    const char *archive, *finding;
    bool keep_hosts, with_inputs;
    char *stage, *folder; /* a private temporary folder, and the archive's top folder in it */
    Scrubber scrubber;
    Text error;
} Bundle;

static void put(Bundle *bundle, const char *name, char *contents) {
    if (!bundle->error.length)
        record_write_file(bundle->folder, name, contents, strlen(contents), &bundle->error);
    free(contents);
}

/* Returns the report of the scrubbed record. */
static json_t *put_record(Bundle *bundle, Record *record, const char *name) {
    scrub_record(&bundle->scrubber, record);
    char *folder = text_format("%s/%s", bundle->folder, name);
    if (!bundle->error.length && record_claim(folder, RECORD_MANIFEST, &bundle->error))
        record_copy(record, folder, &bundle->error);
    free(folder);
    return report_build(record);
}

/* Open MPI's maintainers ask for it. It is this machine's, so it goes in only if the version is the run's. */
static void put_ompi_info(Bundle *bundle, const json_t *report) {
    const char *mpi = get_text(get(get(report, "stack"), "mpi"), "name");
    FILE *info = starts_with(mpi, "Open MPI ") ? popen("ompi_info --all 2>/dev/null", "re") : NULL;
    Text text = {0};
    bool same_version = false;
    for (char line[4096]; info && fgets(line, sizeof line, info);) {
        const char *start = line + strspn(line, " "), *value = strstr(line, "current value:");
        same_version |= starts_with(start, "Open MPI: ") &&
                        starts_with(start + strlen("Open MPI: "), mpi + strlen("Open MPI "));
        /* Of a parameter only the line with its value is kept, not its help. */
        if (starts_with(start, "MCA ") ? value && stack_is_secret(line, value)
                                       : start - line > 24 || strstr(line, " by: ") || strstr(line, " host: "))
            continue;
        char *clean = scrub_text(&bundle->scrubber, start);
        text_add(&text, "%s", clean);
        free(clean);
    }
    if (info)
        pclose(info);
    if (same_version && text.data)
        put(bundle, "ompi_info.txt", text.data);
    else
        text_free(&text);
}

static void fill(Bundle *bundle, Record records[2], int count) {
    for (int i = 0; i < count; i++)
        scrub_learn(&bundle->scrubber, &records[i]);
    const bool left_out =
        inputs_settle(&records[0], bundle->with_inputs ? bundle->folder : NULL, &bundle->error);
    if (count > 1)
        inputs_settle(&records[1], NULL, &bundle->error);
    json_t *report = put_record(bundle, &records[0], "record"),
           *good = count > 1 ? put_record(bundle, &records[1], "good") : NULL;
    const json_t *finding = case_finding(report, bundle->finding);
    const char *caveat =
        left_out
            ? "The run's input files are not included: a generated case of the same size takes their place."
            : NULL;
    if (bundle->finding && !finding)
        text_add(&bundle->error, "%s has no finding '%s'%s", records[0].folder, bundle->finding,
                 case_other_findings(report, NULL).s);
    if (same(get_text(report, "status"), "running"))
        text_add(&bundle->error, "%s is still running: stop it first%s", records[0].folder,
                 get(report, "watch") ? "" : ", with SIGUSR1");
    json_t *given = case_keys(report);
    put(bundle, "report.md", ticket_text(report, finding, good, caveat));
    if (get(get(report, "deck"), "workload")) {
        put(bundle, get(report, "watch") ? WATCH_REPLAY : "case.deck", case_deck(given));
        put(bundle, "repro.c", repro_source(report, finding));
        put(bundle, "run.sh", repro_script(report));
    }
    char *page = NULL;
    size_t length = 0;
    FILE *memory = text_stream(&page, &length);
    report_print_html(report, &records[0], memory);
    fclose(memory);
    put(bundle, "report.html", page);
    put_ompi_info(bundle, report);
    if (!bundle->error.length) {
        printf("%s%s%s\n", finding ? "finding: " : "no finding", get_text(finding, "id"),
               case_other_findings(report, finding).s);
        if (same(get_text(finding, "source"), WATCH_APPLICATION))
            puts("That growth is the application's own, so a library's vendor can do nothing about it.");
        if (caveat)
            printf("%s (--with-inputs adds them)\n", caveat);
    }
    json_decref(given);
    json_decref(good);
    json_decref(report);
}

/* The archive's own headers carry no owner, and gzip's no name. */
static void pack(Bundle *bundle) {
    static const char *const script =
        "(cd \"$1/miniscf-report\" && find . -name run.sh -exec chmod +x {} + && sums=$(find . -type f | sort "
        "| xargs sha256sum) && "
        "echo \"$sums\" >SHA256SUMS)\n"
        "tar -C \"$1\" --owner=0 --group=0 --numeric-owner --sort=name -cf \"$1/all.tar\" miniscf-report\n"
        "gzip -9n \"$1/all.tar\"\n"
        "(set -C && cat \"$1/all.tar.gz\" >\"$2\") 2>/dev/null\n"
        "echo '    bytes  file'\n"
        "cd \"$1/miniscf-report\" && find . -type f -printf '%9s  %P\\n' | sort -k2\n"
        "printf '%9s  in %s\\n' \"$(wc -c <../all.tar.gz)\" \"$2\"";
    if (!launch_script(script, bundle->stage, bundle->archive))
        text_add(&bundle->error, "cannot write %s: check its folder and the free space", bundle->archive);
    else
        printf(
            "User names, folders, %saddresses and secrets are replaced. Read report.md before you send it.\n",
            bundle->keep_hosts ? "" : "host names, ");
}

static int bundle_main(int count, char **words) {
    Bundle bundle = {.archive = NULL};
    const Option options[] = {{"-o", &bundle.archive, NULL},
                              {"--finding", &bundle.finding, NULL},
                              {"--keep-hosts", NULL, &bundle.keep_hosts},
                              {"--with-inputs", NULL, &bundle.with_inputs},
                              {0}};
    if (command_options(&count, words, options))
        return command_refuse();
    if (count < 1 || count > 2 || !bundle.archive)
        text_add(&bundle.error, "bundle takes a run's folder, perhaps a good run's, and -o FILE.tar.gz");
    else if (access(bundle.archive, F_OK) == 0)
        text_add(&bundle.error, "%s exists, and is not overwritten", bundle.archive);
    Record records[2] = {{.folder = NULL}, {.folder = NULL}};
    for (int i = 0; i < count && !bundle.error.length; i++)
        record_read(words[i], &records[i], &bundle.error);
    bundle.stage = text_format("%s/miniscf-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
    if (!bundle.error.length && !mkdtemp(bundle.stage))
        text_add(&bundle.error, "cannot make a temporary folder: %s", strerror(errno));
    if (!bundle.error.length) {
        bundle.folder = text_format("%s/miniscf-report", bundle.stage);
        record_make_folder(bundle.folder); /* a failure shows in the first write */
        scrub_start(&bundle.scrubber, bundle.keep_hosts);
        fill(&bundle, records, count);
        if (!bundle.error.length)
            pack(&bundle);
        scrub_end(&bundle.scrubber);
        record_remove_tree(bundle.stage);
    }
    free(bundle.folder);
    free(bundle.stage);
    record_free(&records[0]);
    record_free(&records[1]);
    return command_fail_with(&bundle.error) ? command_refuse() : 0;
}

const Command command_bundle = {
    .name = "bundle",
    .run = bundle_main,
    .usage = "miniscf bundle DIR [GOOD_DIR] [--finding ID] [--keep-hosts] [--with-inputs] -o FILE.tar.gz",
    .summary = "the vendor attachment: a ticket's text, the record and a one-file reproducer",
    .help = "Packs a finished or killed run, with names, paths, addresses and secrets replaced, and lists\n"
            "what went in.\n\n"
            "  --finding ID    the finding to reproduce; by default the first\n"
            "  --keep-hosts    leave host names as they are\n"
            "  --with-inputs   include your geometry or matrices, unchanged; of a watched program, its\n"
            "                  name, arguments and saved matrices",
};
