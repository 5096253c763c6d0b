/* From a failed case to a fault that is confirmed, told from the others, and shrunk. */
#include "app/deck/case_words.h"
#include "app/search/check/check.h"
#include "app/search/shrink.h"
#include "diag/probe/phase.h"
#include "diag/report/report.h"

#include <math.h>

/* The four precisions share their code, and so do MPI's makers of datatypes. */
static Phrase family_of(const char *routine) {
    static const char *const twins[][2] = {{"he", "sy"}, {"un", "or"}};
    if (starts_with(routine, "MPI_Type_"))
        return phrase_of("MPI_Type_*");
    if (routine[0] != 'p' || !routine[1])
        return phrase_of("%s", routine);
    Phrase family = phrase_of("p?%s", routine + 2);
    for (size_t i = 0; i < sizeof twins / sizeof *twins; i++)
        if (starts_with(routine + 2, twins[i][0]))
            memcpy(family.s + 2, twins[i][1], 2);
    return family;
}

/* A rank dies in a wait, or where the ranks meet, for what the case's own call did. */
static const char *routine_at_fault(const Symptom *symptom, const char *routine) {
    const char *seen =
        symptom->sign == SIGN_GROWTH && symptom->call.s[0] ? symptom->call.s : symptom_outermost(symptom);
    const bool is_own = seen[0] == 'p' || starts_with(seen, "elpa_") || symptom->sign == SIGN_GROWTH ||
                        symptom->sign == SIGN_ANSWER;
    return seen[0] && is_own ? seen : routine;
}

/* One fault of an MPI routine shows as a wrong answer, an error, a crash or a hang, as it happens. The least
 * and the greatest share their code, as the other pairs of operators do. */
Phrase fault_key(const Symptom *symptom, const char *routine, const char *op, const Pairs *settings) {
    const char *kind = symptom->sign == SIGN_GROWTH   ? "leaks"
                       : starts_with(routine, "MPI_") ? "fails"
                       : symptom->sign == SIGN_DEATH  ? "dies"
                                                      : symptom->id.s;
    const Pair *last = settings->count ? &settings->items[settings->count - 1] : nullptr;
    const char *group = !op || !op[0]                         ? ""
                        : strstr(op, "LOC")                   ? " MPI_MAXLOC"
                        : in_word_list("MPI_MAX MPI_MIN", op) ? " MPI_MAX"
                        : op[4] == 'L'                        ? " MPI_LAND"
                        : op[4] == 'B'                        ? " MPI_BAND"
                                                              : " MPI_SUM";
    return phrase_of("%s %s%s%s%s", family_of(routine_at_fault(symptom, routine)).s, kind, group,
                     last ? " with " : "", last ? last->value : "");
}

Fault *fault_find(Check *check, const char *key) {
    for (Fault *fault = check->faults; fault < check->faults + check->fault_count; fault++)
        if (streq(fault->key.s, key))
            return fault;
    return nullptr;
}

static void note_hit(Fault *fault, const Symptom *symptom, const Origin *origin) {
    const Phrase name = origin->op ? phrase_of("%s of %s", origin->op, origin->type)
                                   : phrase_of("%s", routine_at_fault(symptom, origin->routine));
    index_add(&fault->also, name.s, strlen(name.s));
    fault->hits++;
}

/* What fails under default settings fails under forced ones too. */
bool fault_count_again(Check *check, const Symptom *symptom, const Origin *origin, const Pairs *settings) {
    Fault *fault = fault_find(check, fault_key(symptom, origin->routine, origin->op, &(Pairs){}).s);
    if (!fault)
        fault = fault_find(check, fault_key(symptom, origin->routine, origin->op, settings).s);
    if (fault)
        note_hit(fault, symptom, origin);
    return fault;
}

/* A known fault whose own case has passed is not this one. */
static const Known *known_like(const Check *check, const Fault *fault) {
    for (const Known *known = check->known.items; known < check->known.items + check->known.count; known++) {
        const Symptom symptom = {known->id, finding_kind(known->id.s).sign};
        if (!known->passed && !known->slow && symptom.sign == fault->symptom.sign &&
            streq(fault_key(&symptom, known->routine.s, known->op.s, &known->settings).s, fault->key.s))
            return known;
    }
    return nullptr;
}

static void print_fault(const Check *check, const Fault *fault) {
    printf("%4.0f s  %s in %s%s\n", phase_clock() - check->started, fault->symptom.id.s, fault->routine.s,
           fault->settings.count ? ", with a forced setting" : "");
    fflush(stdout);
}

void fault_add(Check *check, const Attempt *attempt, const Candidate *candidate, const Origin *origin) {
    const Symptom symptom = symptom_of(attempt->fault);
    if (fault_count_again(check, &symptom, origin, &candidate->settings))
        return;
    RESERVE(check->faults, check->fault_room, check->fault_count + 1);
    Fault *fault = &check->faults[check->fault_count++];
    *fault = (Fault){fault_key(&symptom, origin->routine, origin->op, &candidate->settings),
                     symptom,
                     phrase_of("%s", routine_at_fault(&symptom, origin->routine)),
                     phrase_of("%s", origin->area),
                     candidate->ranks,
                     origin->index,
                     pairs_copy(&candidate->settings),
                     .record = phrase_of("fault-%zu", check->fault_count)};
    fault->known = origin->known ? origin->known : known_like(check, fault);
    fault->is_shrunk = origin->known && strstr(origin->known->path, ".calls");
    note_hit(fault, &symptom, origin);
    char *folder = text_format("%s/%s", check->folder, fault->record.s);
    if (rename(attempt->folder, folder) != 0)
        fault->record = (Phrase){};
    free(folder);
    print_fault(check, fault);
}

/* Some libraries leak in only half of all launches. */
bool fault_confirm(Check *check, const Symptom *symptom, const Candidate *candidate, const Origin *origin) {
    bool shows = false;
    for (int tries = symptom->sign == SIGN_GROWTH ? SHRINK_FLAKY_TRIES : 1;
         tries > 0 && !shows && check_time_left(check) > 0; tries--) {
        Attempt attempt = attempt_run(check, candidate, 30, symptom->sign != SIGN_DEATH);
        shows = attempt.fault;
        if (shows)
            fault_add(check, &attempt, candidate, origin);
        attempt_free(&attempt);
    }
    return shows;
}

static double seconds_to_shrink(const Check *check, const Fault *fault) {
    return fault->is_shrunk ? 0 : check->patience * (fault->symptom.sign == SIGN_DEATH ? 12 : 5);
}

double faults_shrinking_seconds(const Check *check) {
    double seconds = 0;
    for (const Fault *fault = check->faults; fault < check->faults + check->fault_count; fault++)
        seconds += seconds_to_shrink(check, fault);
    return seconds;
}

/* The smaller record takes the place of the first, under the same name. */
static void shrink_fault(Check *check, const Fault *fault, double seconds) {
    char *folder = text_format("%s/%s", check->folder, fault->record.s),
         *first = text_format("%s/first", check->scratch), *trials = text_format("%s/trials", check->scratch);
    Record record;
    Text error = {};
    if (rename(folder, first) == 0) {
        bool shrunk = false;
        if (record_make_folder(folder) && record_make_folder(trials) && record_read(first, &record, &error)) {
            json_t *report = report_build(&record);
            Search search = {check->launcher, trials, phase_clock() + seconds, .keeps_settings = true};
            shrunk = shrink_record(&search, &record, report, case_finding(report, fault->symptom.id.s), folder,
                                   &error) &&
                     !error.length;
            search_free(&search);
            json_decref(report);
            record_free(&record);
        }
        if (!shrunk) {
            record_remove_tree(folder);
            rename(first, folder);
        }
    }
    record_remove_tree(first);
    record_remove_tree(trials);
    text_free(&error);
    free(trials);
    free(first);
    free(folder);
}

/* Each gets its share of the time that is left. */
void faults_shrink(Check *check) {
    for (Fault *fault = check->faults; fault < check->faults + check->fault_count; fault++) {
        const double share = seconds_to_shrink(check, fault) / fmax(faults_shrinking_seconds(check), 1);
        const double seconds = fmin(share * check_time_left(check), 3 * seconds_to_shrink(check, fault));
        if (!fault->is_shrunk && fault->record.s[0] && seconds > check->patience) {
            printf("%4.0f s  shrinking %s\n", phase_clock() - check->started, fault->record.s);
            fflush(stdout);
            shrink_fault(check, fault, seconds);
        }
        fault->is_shrunk = true;
    }
}
