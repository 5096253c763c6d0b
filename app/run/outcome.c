#include "app/run/outcome.h"

#include "diag/base/json.h"
#include "kernels/failure.h"

#include <errno.h>
#include <unistd.h>

json_t *outcome_command(const char *name, int count, char **words) {
    json_t *command = json_pack("[o, s]", text_json(program_invocation_name), name);
    for (int i = 0; i < count; i++)
        json_array_append_new(command, text_json(words[i]));
    return command;
}

static json_t *table_json(const Table *table) {
    json_t *rows = json_array();
    for (int64_t i = 0; i < table->rows; i++) {
        const double *values = table->values + i * table->width;
        json_t *row = table->columns ? json_object() : number_json(values[0]);
        for (int64_t k = 0; table->columns && k < table->width; k++)
            json_object_set_new(row, table->columns[k], number_json(values[k]));
        json_array_append_new(rows, row);
    }
    return rows;
}

static json_t *result_json(const Job *job) {
    json_t *object = json_pack("{s:I, s:I}", "n", (json_int_t)job->c->n, "steps", (json_int_t)job->step);
    for (const Result *result = job->results; result < job->results + job->result_count; result++)
        json_object_set_new(object, result->name,
                            result->type == RESULT_FLAG    ? json_boolean(result->value != 0)
                            : result->type == RESULT_COUNT ? json_integer((json_int_t)result->value)
                                                           : number_json(result->value));
    if (job->digest)
        json_object_set_new(object, "digest", json_sprintf("%016llx", (unsigned long long)job->digest));
    if (job->table.name)
        json_object_set_new(object, job->table.name, table_json(&job->table));
    return object;
}

json_t *outcome_json(const Job *job, double seconds) {
    static const char *const reasons[] = {
        [STOP_TIME] = "time_limit", [STOP_SIGNAL] = "signal", [STOP_MEMORY] = "memory_limit"};
    json_t *differ = json_pack("{s:I, s:o*}", "across_ranks", (json_int_t)job->ranks_differ, "across_steps",
                               job->steps_repeat && job->step > 1 ? json_integer(job->steps_differ) : nullptr);
    json_t *outcome = json_pack("{s:b, s:f, s:o, s:o, s:s*, s:o}", "finished", true, "seconds", seconds,
                                "result", result_json(job), "summary", text_json(job->summary), "stopped_by",
                                reasons[job->stopped], "digests_differ", differ);
    if (failure.id[0])
        json_object_set_new(outcome, "failure",
                            json_pack("{s:s, s:o, s:s, s:s, s:i}", "id", failure.id, "message",
                                      text_json(failure.message), "phase", failure.phase, "call", failure.call,
                                      "rank", failure.rank));
    return outcome;
}

json_t *outcome_private(void) {
    char *directory = getcwd(nullptr, 0);
    const char *user = getenv("USER"),
               *account = getenv("SLURM_JOB_ACCOUNT") ? getenv("SLURM_JOB_ACCOUNT") : getenv("PBS_ACCOUNT");
    json_t *names = json_pack("{s:o, s:o, s:o}", "directory", text_json(directory ? directory : "."), "user",
                              text_json(user ? user : ""), "account", text_json(account ? account : ""));
    if (getenv(LAUNCHER_VARIABLE))
        json_object_set_new(names, "launcher", text_json(getenv(LAUNCHER_VARIABLE)));
    free(directory);
    return names;
}
