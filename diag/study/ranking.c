/* Which points of a sweep are best, among those that do the same work on the same ranks. */
#include "diag/base/statistics.h"
#include "diag/study/study_rules.h"

bool study_rivals(const json_t *a, const json_t *b) {
    const json_t *one = json_object_get(a, "deck"), *other = json_object_get(b, "deck");
    return json_number_at(a, "ranks") == json_number_at(b, "ranks") &&
           json_number_at(one, "n") == json_number_at(other, "n") &&
           streq(json_text_at(one, "workload"), json_text_at(other, "workload"));
}

const char *study_first_fault(const json_t *point) {
    const json_t *launch, *finding;
    JSON_EACH (json_object_get(point, "launches"), launch) {
        JSON_EACH (json_object_get(launch, "findings"), finding) {
            if (streq(json_text_at(finding, "severity"), "fault"))
                return json_text_at(finding, "id");
        }
    }
    return "";
}

/* `group` holds two points or more. The lead is clear if the launches tell the best from the next. */
static json_t *best_json(const json_t *group, const char *key) {
    const json_t *best = nullptr, *next = nullptr, *point;
    JSON_EACH (group, point) {
        const double value = study_median(point, nullptr, key);
        if (!best || value < study_median(best, nullptr, key)) {
            next = best;
            best = point;
        } else if (!next || value < study_median(next, nullptr, key)) {
            next = point;
        }
    }
    const double least = study_median(best, nullptr, key), second = study_median(next, nullptr, key);
    const bool is_time = !streq(key, "peak_bytes");
    const bool clear =
        is_time ? study_p_higher(best, next, nullptr, key) <= TIME_ALPHA : memory_rose(least, second);
    return json_pack("{s:s, s:f, s:s, s:o, s:b}", "label", json_text_at(best, "label"),
                     is_time ? "seconds" : key, least, "next", json_text_at(next, "label"), "lead",
                     number_json(1 - least / second), "clear", clear);
}

static const json_t *sizes_of(const json_t *launch) {
    return json_object_get(json_object_get(launch, "result"), "usec_by_bytes");
}

json_t *study_times_by_size(const json_t *point) {
    const json_t *launches = json_object_get(point, "launches"), *launch, *unused;
    double *values = text_calloc(json_array_size(launches), sizeof *values);
    json_t *medians = json_object();
    const char *bytes;
    json_object_foreach ((json_t *)sizes_of(study_example(point)), bytes, unused) {
        size_t count = 0;
        JSON_EACH (launches, launch) {
            if (study_completed(launch) && json_object_get(sizes_of(launch), bytes))
                values[count++] = json_number_at(sizes_of(launch), bytes);
        }
        statistics_sort(values, count);
        json_object_set_new(medians, bytes, number_json(statistics_median(values, count)));
    }
    free(values);
    return medians;
}

static json_t *winners_by_size(const json_t *group) {
    json_t *winners = json_object();
    const json_t *point, *usec;
    JSON_EACH (group, point) {
        json_t *times = study_times_by_size(point);
        const char *bytes;
        json_object_foreach (times, bytes, usec) {
            const json_t *leader = json_object_get(winners, bytes);
            if (!leader || json_number_value(usec) < json_number_at(leader, "usec"))
                json_object_set_new(
                    winners, bytes,
                    json_pack("{s:s, s:O}", "label", json_text_at(point, "label"), "usec", usec));
        }
        json_decref(times);
    }
    return winners;
}

/* A point with a fault wins nothing. */
json_t *study_rankings(const json_t *study) {
    json_t *rankings = json_array(), *groups = json_array(), *group, *point;
    JSON_EACH (json_object_get(study, "points"), point) {
        if (!study_example(point) || study_first_fault(point)[0])
            continue;
        size_t place = 0;
        while ((group = json_array_get(groups, place)) && !study_rivals(json_array_get(group, 0), point))
            place++;
        if (!group)
            json_array_append_new(groups, group = json_array());
        json_array_append(group, point);
    }
    JSON_EACH (groups, group) {
        const char *time =
            study_median(json_array_get(group, 0), nullptr, "table_seconds") > 0 ? "table_seconds" : "seconds";
        if (json_array_size(group) > 1)
            json_array_append_new(rankings,
                                  json_pack("{s:o, s:o, s:o}", "fastest", best_json(group, time), "leanest",
                                            best_json(group, "peak_bytes"), "by_size", winners_by_size(group)));
    }
    json_decref(groups);
    return rankings;
}
