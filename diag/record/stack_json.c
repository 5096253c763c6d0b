#include "diag/record/stack_json.h"

json_t *stack_json(const Pairs *stack) {
    json_t *json = json_pack("{s:{}, s:{}, s:{}, s:[], s:{}, s:{}}", "mpi", "scalapack", "blas", "libraries",
                             "environment", "limits");
    PAIRS_EACH (stack, pair) {
        const size_t length = strcspn(pair->name, "/");
        const char *name = pair->name + length + (pair->name[length] == '/');
        json_t *part = json_object_getn(json, pair->name, length);
        char *end;
        const long long number = strtoll(pair->value, &end, 10);
        if (starts_with(pair->name, "transport/"))
            json_array_append_new(json_list_at(json, "transport"), text_json(name));
        else if (json_is_array(part))
            json_array_append_new(part, text_json(name));
        else if (starts_with(pair->name, "limits/") && end > pair->value && !*end)
            json_object_set_new(part, name, json_integer(number));
        else
            json_object_set_new(part, name, text_json(pair->value));
    }
    return json;
}
