#include "app/bundle/export.h"
#include "app/bundle/inputs.h"
#include "app/bundle/ompi_info.h"
#include "app/bundle/ticket.h"
#include "app/commands/command.h"
#include "app/deck/case_words.h"
#include "app/search/launch.h"
#include "diag/report/report.h"
#include "diag/stack/stack.h"
#include "diag/study/studies.h"
#include "kernels/failure.h"

#include <errno.h>
#include <unistd.h>

typedef struct {
    const char *archive, *finding, *keep, *tuned;
    json_t *cures; /* tune's record, or NULL */
    bool keep_hosts, with_inputs;
    char *stage, *folder; /* a private temporary folder, and the archive's top folder in it */
    Censor censor;
    Text error;
} Bundle;

static void put(Bundle *bundle, const char *name, char *contents) {
    if (contents && !bundle->error.length)
        record_write_file(bundle->folder, name, contents, strlen(contents), &bundle->error);
    free(contents);
}

/* Replaces the record by what may leave the site, and returns its report. */
static json_t *put_record(Bundle *bundle, Record *record, const char *name) {
    const Record cleared = export_record(&bundle->censor, record);
    record_free(record);
    *record = cleared;
    char *folder = text_format("%s/%s", bundle->folder, name);
    if (!bundle->error.length && record_claim(folder, RECORD_MANIFEST, &bundle->error))
        record_copy(record, folder, &bundle->error);
    free(folder);
    return report_build(record);
}

/* run.sh cannot set what the archive does not hold. */
static void print_withheld(const json_t *report) {
    json_t *names = json_array();
    const char *name;
    const json_t *value;
    json_object_foreach (json_object_get(json_object_get(report, "stack"), "environment"), name, value) {
        if (json_is_string(value) && starts_with(json_string_value(value), WITHHELD_START " "))
            json_array_append_new(names, json_string(name));
    }
    if (json_array_size(names))
        printf("Values left out, also from run.sh: %s (--keep WORDS lets their words through)\n",
               text_names(names).s);
    json_decref(names);
}

/* NULL where the two are unlike cases. */
static json_t *compare_sides(const Bundle *bundle) {
    char *good_folder = text_format("%s/good", bundle->folder),
         *bad_folder = text_format("%s/record", bundle->folder);
    Text ignored = {};
    json_t *good = study_read(good_folder, &ignored), *bad = good ? study_read(bad_folder, &ignored) : nullptr;
    json_t *comparison = bad ? compare_report(good, bad, &ignored) : nullptr;
    json_decref(good);
    json_decref(bad);
    text_free(&ignored);
    free(good_folder);
    free(bad_folder);
    return comparison;
}

static void put_files(Bundle *bundle, const Record *record, const Ticket *ticket) {
    put(bundle, "report.md", ticket_text(ticket));
    put(bundle, "run.sh", reproducer_script(ticket->reproducer));
    if (ticket->reproducer->repro.source)
        put(bundle, "repro.c", text_format("%s", ticket->reproducer->repro.source));
    Pairs given = case_keys(ticket->report);
    if (json_text_at(json_object_get(ticket->report, "deck"), "workload")[0])
        put(bundle, "case.deck", case_deck(&given));
    pairs_free(&given);
    char *page = nullptr;
    size_t length = 0;
    FILE *memory = text_stream(&page, &length);
    report_print_html(ticket->report, record, memory);
    fclose(memory);
    put(bundle, "report.html", page);
}

static void print_remarks(const Ticket *ticket) {
    const json_t *finding = ticket->finding;
    printf("%s%s%s\n", finding ? "finding: " : "no finding", json_text_at(finding, "id"),
           case_other_findings(ticket->report, finding).s);
    if (streq(json_text_at(finding, "source"), WATCH_APPLICATION))
        puts("That growth is the application's own, so a library's vendor can do nothing about it.");
    else if (!ticket->reproducer->repro.source)
        printf("There is no repro.c, since %s.\n", ticket->reproducer->repro.reason.s);
    else if (finding && !ticket->reproducer->is_proved && !ticket->caveat)
        puts("repro.c has all of the run's calls, and has not been seen to show the finding. Run shrink first "
             "for a short one that has.");
    print_withheld(ticket->report);
    if (ticket->caveat)
        printf("%s (--with-inputs adds them)\n", ticket->caveat);
}

static void fill(Bundle *bundle, Record records[2], int count) {
    for (int i = 0; i < count; i++)
        export_learn(&bundle->censor, &records[i]);
    for (int64_t i = 0; i < records[0].rank_count; i++)
        if (records[0].ranks[i].alive && !bundle->error.length)
            text_add(&bundle->error, "%s is still running: stop it first%s", records[0].folder,
                     record_watch(&records[0]) ? "" : ", with SIGUSR1");
    bundle->censor.keep_program = bundle->with_inputs && record_watch(&records[0]);
    Reproducer reproducer =
        reproducer_make(&records[0], bundle->finding, bundle->with_inputs, bundle->folder, &bundle->error);
    const bool left_out =
        inputs_settle(&records[0], bundle->with_inputs ? bundle->folder : nullptr, &bundle->error) ||
        reproducer.lacks_matrices;
    if (count > 1)
        inputs_settle(&records[1], nullptr, &bundle->error);
    json_t *report = put_record(bundle, &records[0], "record"),
           *good = count > 1 ? put_record(bundle, &records[1], "good") : nullptr,
           *comparison = good ? compare_sides(bundle) : nullptr;
    reproducer_clear_settings(&reproducer, report);
    char *ompi_info = ompi_info_text(
        &bundle->censor, json_text_at(json_object_get(json_object_get(report, "stack"), "mpi"), "name"));
    const Ticket ticket = {
        report,
        case_finding(report, bundle->finding),
        &reproducer,
        good,
        comparison,
        left_out
            ? "The run's input files are not included: a generated case of the same size takes their place."
            : nullptr,
        ompi_info,
        bundle->censor.disclosed,
        bundle->cures};
    if (bundle->finding && !ticket.finding && !bundle->error.length)
        text_add(&bundle->error, "%s has no finding '%s'%s", records[0].folder, bundle->finding,
                 case_other_findings(report, nullptr).s);
    const Symptom symptom = symptom_of(ticket.finding);
    if (bundle->cures && !bundle->error.length &&
        !symptom_matches(&(Symptom){symptom.id, symptom.sign},
                         &(Symptom){phrase_of("%s", json_text_at(bundle->cures, "finding")),
                                    finding_kind(json_text_at(bundle->cures, "finding")).sign}))
        text_add(&bundle->error, "%s is not a search for a cure of this finding", bundle->tuned);
    put_files(bundle, &records[0], &ticket);
    put(bundle, "ompi_info.txt", ompi_info);
    if (!bundle->error.length)
        print_remarks(&ticket);
    reproducer_free(&reproducer);
    json_decref(comparison);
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
        puts("Whatever is not known to be public is replaced. report.md shows all that the archive says about "
             "your "
             "site: read it before you send it.");
}

static int bundle_main(int count, char **words) {
    Bundle bundle = {.archive = nullptr};
    const Option options[] = {{"-o", &bundle.archive, nullptr},
                              {"--finding", &bundle.finding, nullptr},
                              {"--keep", &bundle.keep, nullptr},
                              {"--tune", &bundle.tuned, nullptr},
                              {"--keep-hosts", nullptr, &bundle.keep_hosts},
                              {"--with-inputs", nullptr, &bundle.with_inputs},
                              {0}};
    if (command_options(&count, words, options))
        return command_refuse();
    if (count < 1 || count > 2 || !bundle.archive)
        text_add(&bundle.error, "bundle takes a run's folder, perhaps a good run's, and -o FILE.tar.gz");
    else if (access(bundle.archive, F_OK) == 0)
        text_add(&bundle.error, "%s exists, and is not overwritten", bundle.archive);
    Record records[2] = {{.folder = nullptr}, {.folder = nullptr}};
    for (int i = 0; i < count && !bundle.error.length; i++)
        record_read(words[i], &records[i], &bundle.error);
    if (bundle.tuned && !bundle.error.length)
        bundle.cures = record_read_json(bundle.tuned, TUNE_MANIFEST, &bundle.error);
    bundle.stage = text_format("%s/miniscf-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
    if (!bundle.error.length && !mkdtemp(bundle.stage))
        text_add(&bundle.error, "cannot make a temporary folder: %s", strerror(errno));
    if (!bundle.error.length) {
        bundle.folder = text_format("%s/miniscf-report", bundle.stage);
        record_make_folder(bundle.folder); /* a failure shows in the first write */
        bundle.censor = censor_create(bundle.keep);
        bundle.censor.keep_hosts = bundle.keep_hosts;
        fill(&bundle, records, count);
        if (!bundle.error.length)
            pack(&bundle);
        censor_free(&bundle.censor);
        record_remove_tree(bundle.stage);
    }
    free(bundle.folder);
    free(bundle.stage);
    json_decref(bundle.cures);
    record_free(&records[0]);
    record_free(&records[1]);
    return command_fail_with(&bundle.error) ? command_refuse() : 0;
}

const Command command_bundle = {
    .name = "bundle",
    .run = bundle_main,
    .usage = "miniscf bundle DIR [GOOD_DIR] [--finding ID] [--tune DIR2] [--keep WORDS] [--keep-hosts] "
             "[--with-inputs] -o "
             "FILE.tar.gz",
    .summary = "the vendor attachment: a ticket's text, the record and a one-file reproducer",
    .help = "Packs a finished or killed run, with names, paths, addresses and secrets replaced, and lists\n"
            "what went in.\n\n"
            "  --finding ID    the finding to reproduce; by default the first\n"
            "  --tune DIR2     list the cures that tune found as workarounds\n"
            "  --keep WORDS    more words that may leave the site, such as a library's name, with commas\n"
            "  --keep-hosts    leave host names as they are\n"
            "  --with-inputs   include your geometry or matrices, unchanged; of a watched program, its\n"
            "                  name, arguments and saved matrices",
};
