#include "app/bundle/ompi_info.h"

#include "diag/stack/stack.h"

typedef struct {
    Text build, parameters;
    json_t *components; /* of each framework */
    char *value;        /* of the parameter whose lines are being read */
} Listing;

/* FRAMEWORK:COMPONENT:version:"component:4.1.4", and FRAMEWORK:COMPONENT:param:NAME:value:VALUE before its
 * source. */
static void read_mca_line(Censor *censor, char *rest, Listing *listing) {
    const char *framework = strsep(&rest, ":"), *component = strsep(&rest, ":"), *kind = strsep(&rest, ":");
    if (rest && streq(kind, "version") && starts_with(rest, "\"component:")) {
        char *group = public_name(censor, framework), *name = public_name(censor, component);
        json_array_append_new(json_list_at(listing->components, group), json_string(name));
        free(name);
        free(group);
    }
    const char *parameter = strsep(&rest, ":");
    if (!rest || !streq(kind, "param"))
        return;
    if (starts_with(rest, "value:")) {
        free(listing->value);
        listing->value = text_format("%s", rest + strlen("value:"));
    }
    if (strstr(rest, "source:") == rest && strstr(rest, "file") && listing->value &&
        !stack_is_secret(parameter, listing->value)) {
        char *name = public_name(censor, parameter), *value = public_value(censor, listing->value);
        text_add(&listing->parameters, "set in a file: %s = %s\n", name, value);
        free(value);
        free(name);
    }
}

char *ompi_info_text(Censor *censor, const char *mpi) {
    static const char *const build_lines[] = {
        "ompi:version:full:", "config:cli:", "compiler:c:version:", "compiler:c:familyname:", "option:threads:",
        "option:debug:",      nullptr};
    FILE *info =
        // NOLINTNEXTLINE(bugprone-command-processor): the command is fixed
        starts_with(mpi, "Open MPI ") ? popen("ompi_info --all --parsable 2>/dev/null", "re") : nullptr;
    if (!info)
        return nullptr;
    Listing listing = {.components = json_object()};
    bool same_version = false;
    char *line = nullptr;
    for (size_t room = 0; getline(&line, &room, info) > 0;) {
        line[strcspn(line, "\n")] = '\0';
        same_version |= starts_with(line, build_lines[0]) &&
                        streq(line + strlen(build_lines[0]), mpi + strlen("Open MPI "));
        if (starts_with(line, "mca:")) {
            read_mca_line(censor, line + strlen("mca:"), &listing);
        } else if (stack_starts_with_any(line, build_lines)) {
            char *cleared = public_versions(censor, line);
            text_add(&listing.build, "%s\n", cleared);
            free(cleared);
        }
    }
    free(line);
    pclose(info);
    const char *framework;
    const json_t *names, *name;
    json_object_foreach (listing.components, framework, names) {
        text_add(&listing.build, "%s:", framework);
        JSON_EACH (names, name) {
            text_add(&listing.build, " %s", json_string_value(name));
        }
        text_add(&listing.build, "\n");
    }
    text_add(&listing.build, "%s", listing.parameters.length ? listing.parameters.data : "");
    text_free(&listing.parameters);
    json_decref(listing.components);
    free(listing.value);
    if (!same_version)
        text_free(&listing.build);
    return listing.build.data;
}
