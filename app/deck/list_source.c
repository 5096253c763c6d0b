#include "app/deck/list_source.h"

#include "diag/calls/list_text.h"
#include "kernels/failure.h"

#include <sys/stat.h>

enum { MOST_LIST_BYTES = 1 << 30 };

int list_source_from_record(const Record *record, ListSource *source) {
    const int64_t ranks = (int64_t)json_number_at(record->manifest, "ranks");
    *source = (ListSource){.recorded = true, .name = "its list of calls"};
    snprintf(source->folder, sizeof source->folder, "%s", record->folder);
    if (json_number_at(record->manifest, "format") < 2)
        return failure_set(BAD_INPUT, nullptr, "%s was written before miniscf kept the list of calls",
                           record->folder);
    if (record->rank_count < ranks)
        return failure_set(BAD_INPUT, nullptr,
                           "%s has the logs of %lld of its %lld ranks: copy the other nodes' files into it",
                           record->folder, (long long)record->rank_count, (long long)ranks);
    FILE *memory = text_stream(&source->text.data, &source->text.length);
    calls_print(record->ranks, record->rank_count, ranks, memory);
    fclose(memory);
    return 0;
}

static int read_record(const char *path, ListSource *source) {
    Record record;
    Text error = {};
    if (!record_read(path, &record, &error)) {
        failure_set(BAD_INPUT, nullptr, "%s", error.data);
        text_free(&error);
        return 1;
    }
    const int status = list_source_from_record(&record, source);
    record_free(&record);
    return status;
}

static int read_file(const char *path, ListSource *source) {
    Lines lines;
    FILE *memory = text_stream(&source->text.data, &source->text.length);
    const bool open = lines_open(&lines, path) == 0;
    while (open && lines_next(&lines) && ftello(memory) <= MOST_LIST_BYTES)
        fprintf(memory, "%s\n", lines.line);
    fclose(memory);
    if (source->text.length > MOST_LIST_BYTES)
        lines_fail(&lines, "a list may have %s at most: put what repeats into loops",
                   text_bytes(MOST_LIST_BYTES).s);
    lines_close(&lines);
    snprintf(source->name, sizeof source->name, "%s", path);
    snprintf(source->folder, sizeof source->folder, "%.*s.", (int)(basename(path) - path), path);
    return failure.id[0] != '\0';
}

int list_source_read(const char *path, ListSource *source) {
    struct stat file;
    *source = (ListSource){.recorded = false};
    return stat(path, &file) == 0 && S_ISDIR(file.st_mode) ? read_record(path, source)
                                                           : read_file(path, source);
}

int list_source_parse(const ListSource *source, int64_t rank, List *list) {
    const int status = list_parse(source->text.data, source->name, rank, list);
    list->folder = source->folder;
    return status;
}
