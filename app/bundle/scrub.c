#include "app/bundle/scrub.h"

#include "diag/stack/stack.h"

#include <ctype.h>
#include <grp.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

/* Shorter names are replaced only as whole words, or "root" and "vm" would spoil other words. */
enum { LEAST_INNER_MATCH = 5, LEAST_SECRET = 6 };

static const char *stand_in(Scrubber *s, json_t *table, const char *word, const char *kind) {
    if (!get(table, word)) {
        const json_int_t number = json_integer_value(get(s->counts, kind)) + 1;
        json_object_set_new(s->counts, kind, json_integer(number));
        json_object_set_new_nocheck(table, word, json_sprintf("%s%lld", kind, number));
    }
    return get_text(table, word);
}

static void learn(Scrubber *s, const char *word, const char *kind) {
    if (word && word[0] && !same(word, "root"))
        stand_in(s, s->names, word, kind);
}

static void learn_host(Scrubber *s, const char *host) {
    if (s->keep_hosts || !host[0])
        return;
    learn(s, host, "host");
    char *first_label = text_format("%.*s", (int)strcspn(host, "."), host);
    if (!get(s->names, first_label) && isalpha((unsigned char)host[0]))
        json_object_set(s->names, first_label, get(s->names, host));
    free(first_label);
}

static void learn_owner(Scrubber *s, uid_t user, gid_t group) {
    const struct passwd *account = getpwuid(user);
    learn(s, account ? account->pw_name : NULL, "user");
    const struct group *team = getgrgid(group);
    learn(s, team ? team->gr_name : NULL, "account");
}

void scrub_start(Scrubber *s, bool keep_hosts) {
    *s = (Scrubber){json_object(), json_object(), json_object(), .keep_hosts = keep_hosts};
    if (regcomp(&s->patterns[0],
                "[0-9]{1,3}([.][0-9]{1,3}){3}|[A-Za-z0-9._-]+@[A-Za-z0-9.-]+|([0-9a-fA-F]{1,4}:){4,7}[0-9a-fA-"
                "F]{1,4}|"
                "([0-9a-fA-F]{1,4}:)+(:[0-9a-fA-F]{1,4})+",
                REG_EXTENDED) ||
        regcomp(&s->patterns[1],
                "([A-Za-z0-9-]+[.])+(com|org|net|edu|gov|mil|local|internal|cluster|example)\\b|([A-Za-z0-9-]+["
                ".]){2,}([a-rt-z][a-z]|se|sg)\\b",
                REG_EXTENDED))
        abort();
    learn_owner(s, getuid(), getgid());
    const char *home = getenv("HOME");
    if (home && strlen(home) > 1)
        learn(s, home, "/home");
    char host[256] = "";
    if (gethostname(host, sizeof host - 1) == 0)
        learn_host(s, host);
    for (char **entry = environ; *entry; entry++) {
        char *name = text_format("%.*s", (int)strcspn(*entry, "="), *entry);
        const char *value = *entry + strlen(name) + (strchr(*entry, '=') != NULL);
        if (same(name, "USER") || same(name, "LOGNAME") || same(name, "SLURM_JOB_USER"))
            learn(s, value, "user");
        else if (strstr(name, "ACCOUNT") || same(name, "PROJECT"))
            learn(s, value, "account");
        else if (stack_is_secret(name, "") && strlen(value) >= LEAST_SECRET && value[0] != '/')
            learn(s, value, "secret");
        free(name);
    }
}

void scrub_end(Scrubber *s) {
    json_decref(s->names);
    json_decref(s->found);
    json_decref(s->counts);
    regfree(&s->patterns[0]);
    regfree(&s->patterns[1]);
}

void scrub_learn(Scrubber *s, const Record *record) {
    struct stat status;
    if (stat(record->folder, &status) == 0)
        learn_owner(s, status.st_uid, status.st_gid);
    for (int64_t i = 0; i < record->rank_count; i++)
        learn_host(s, record->ranks[i].head->place.host);
    const json_t *names = get(record->manifest, "private"), *name;
    learn(s, get_text(names, "user"), "user");
    learn(s, get_text(names, "account"), "account");
    JSON_EACH (get(names, "files"), name) {
        learn(s, json_string_value(name), "file");
    }
}

/* Folders of the system say how a library was installed. Any other may name a person or a project. */
static void replace_folders(Scrubber *s, const char *text, Text *out) {
    static const char *const public[] = {"/usr/", "/lib",        "/etc/",      "/bin/", "/dev/", "/proc/",
                                         "/sys/", "/opt/intel/", "/opt/cray/", "//",    NULL};
    static const char *const breaks = " \t\n:;,=\"'()";
    while (*text) {
        const size_t flag = text[0] == '-' && text[1] && strchr("LIB", text[1]) && text[2] == '/' ? 2 : 0;
        size_t length = flag ? flag : strcspn(text, breaks);
        const char *slash = flag ? NULL : memrchr(text, '/', length);
        if (slash && slash > text && strchr("/~.", text[0]) && !stack_starts_with_any(text, public)) {
            /* The last part stays only if it is a library or this program. */
            const bool keep = starts_with(slash, "/lib") || starts_with(slash, "/miniscf") ||
                              memmem(slash, length - (size_t)(slash - text), ".so", 3);
            length = keep ? (size_t)(slash - text) : length;
            char *folder = text_format("%.*s", (int)length, text);
            text_add(out, "%s", stand_in(s, s->found, folder, "/path"));
            free(folder);
        } else {
            length += length == 0;
            text_add(out, "%.*s", (int)length, text);
        }
        text += length;
    }
}

static void replace_pattern(Scrubber *s, int which, const char *text, Text *out) {
    for (regmatch_t match; regexec(&s->patterns[which], text, 1, &match, 0) == 0; text += match.rm_eo) {
        char *word = text_format("%.*s", (int)(match.rm_eo - match.rm_so), text + match.rm_so);
        text_add(out, "%.*s%s", (int)match.rm_so, text,
                 get(s->names, word) ? get_text(s->names, word) : stand_in(s, s->found, word, "address"));
        free(word);
    }
    text_add(out, "%s", text);
}

/* The longest known name at each place. */
static void replace_names(Scrubber *s, const char *text, Text *out) {
    const char *copied = text;
    for (const char *c = text; *c; c++) {
        const char *name, *best = "";
        const json_t *unused;
        json_object_foreach (s->names, name, unused) {
            if (tolower((unsigned char)*c) != tolower((unsigned char)*name))
                continue;
            const size_t length = strlen(name);
            if (length > strlen(best) && strncasecmp(c, name, length) == 0 &&
                (length >= LEAST_INNER_MATCH ||
                 ((c == text || !isalnum((unsigned char)c[-1])) && !isalnum((unsigned char)c[length]))))
                best = name;
        }
        if (best[0]) {
            text_add(out, "%.*s%s", (int)(c - copied), copied, get_text(s->names, best));
            copied = c + strlen(best);
            c = copied - 1;
        }
    }
    text_add(out, "%s", copied);
}

char *scrub_text(Scrubber *s, const char *text) {
    if (get(s->names, text))
        return text_format("%s", get_text(s->names, text));
    Text stages[4] = {{0}};
    text_add(&stages[0], "%s", "");
    replace_folders(s, text, &stages[0]);
    replace_pattern(s, 0, stages[0].data, &stages[1]);
    if (!s->keep_hosts)
        replace_pattern(s, 1, stages[1].data, &stages[2]);
    replace_names(s, stages[s->keep_hosts ? 1 : 2].data, &stages[3]);
    for (int i = 0; i < 3; i++)
        text_free(&stages[i]);
    return stages[3].data;
}

// NOLINTNEXTLINE(misc-no-recursion)
static void scrub_json(Scrubber *s, json_t *json) {
    json_t *item;
    const char *name;
    if (json_is_string(json)) {
        char *clean = scrub_text(s, json_string_value(json));
        json_string_set(json, clean);
        free(clean);
    }
    JSON_EACH (json, item) {
        scrub_json(s, item);
    }
    json_object_foreach (json, name, item)
        scrub_json(s, item);
}

static void scrub_field(Scrubber *s, char *field, size_t size) {
    char *clean = scrub_text(s, field);
    memset(field, 0, size);
    snprintf(field, size, "%s", clean);
    free(clean);
}

void scrub_record(Scrubber *s, Record *record) {
    json_object_del(record->manifest, "private");
    scrub_json(s, record->manifest);
    const double epoch = record->rank_count ? record->ranks[0].head->last_progress - 1e6 : 0;
    for (int64_t i = 0; i < record->rank_count; i++) {
        RankHead *head = record->ranks[i].head;
        scrub_field(s, head->place.host, sizeof head->place.host);
        scrub_field(s, head->ending.message, sizeof head->ending.message);
        scrub_field(s, head->ending.backtrace, sizeof head->ending.backtrace);
        /* With no process to look for and an old heartbeat, the copy never reads as still running. */
        head->pid = head->pid_start = head->kernel_id = 0;
        head->heartbeat -= epoch;
        head->last_progress -= epoch;
    }
}
