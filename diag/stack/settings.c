/* Collects the user's tuning settings and reads them back. diag/findings/settings.c judges them. */
#include "diag/stack/survey.h"

#include <mpi.h>

#define MCA "OMPI_MCA_"

static const char *const tuning[] = {MCA,    "I_MPI_", "MPIR_CVAR_", "MPICH_", "MV2_", "MVP_",
                                     "UCX_", "FI_",    "OPENBLAS_",  "MKL_",   nullptr};

/* These steer the launcher, whose variables a rank's MPI_T need not know, or name parameter files. */
static const char *const launcher_only[] = {"plm",
                                            "rmaps",
                                            "ras",
                                            "oob",
                                            "routed",
                                            "odls",
                                            "iof",
                                            "grpcomm",
                                            "errmgr",
                                            "state",
                                            "schizo",
                                            "rml",
                                            "regx",
                                            "hwloc_",
                                            "orte_",
                                            "ess",
                                            "pmix",
                                            "mca_",
                                            "mpi_yield_when_idle",
                                            "I_MPI_HYDRA_",
                                            "I_MPI_PMI",
                                            nullptr};

bool stack_steers_launcher(const char *parameter) {
    return stack_starts_with_any(parameter, launcher_only);
}

static void add_setting(json_t *settings, const char *name, const char *value, const char *source,
                        const char *variable) {
    if (json_object_get(settings, name) || stack_is_secret(name, value) || streq(value, WITHHELD) ||
        stack_steers_launcher(name))
        return;
    json_object_set_new(settings, name,
                        json_pack("{s:o, s:o, s:s*, s:b}", "asked", text_json(value), "source",
                                  text_json(source), "variable", variable, "mca",
                                  !variable || starts_with(variable, MCA)));
}

/* Open MPI's files hold "name = value" lines, and those given to -tune "-mca name value". */
static void add_parameter_file(json_t *settings, const char *path) {
    FILE *file = fopen(path, "re");
    char line[2048], name[128], value[1024];
    while (file && fgets(line, sizeof line, file)) {
        if (sscanf(line, " %127[A-Za-z0-9_] = %1023[^ \t\r\n#]", name, value) == 2)
            add_setting(settings, name, value, path, nullptr);
        for (const char *at = line; line[strspn(line, " \t")] != '#' && (at = strstr(at, "-mca ")); at++)
            if (sscanf(at, "-mca %127s %1023s", name, value) == 2)
                add_setting(settings, name, value, path, nullptr);
    }
    if (file)
        fclose(file);
}

static void add_parameter_files(json_t *settings) {
    static const char *const lists[] = {MCA "mca_base_envar_file_prefix", MCA "mca_base_param_file_prefix",
                                        MCA "mca_base_param_files", MCA "mca_param_files"};
    Text paths = {};
    for (size_t i = 0; i < sizeof lists / sizeof lists[0]; i++)
        text_add(&paths, "%s,", getenv(lists[i]) ? getenv(lists[i]) : "");
    if (!getenv(lists[2]) && !getenv(lists[3]) && getenv("HOME"))
        text_add(&paths, "%s/.openmpi/mca-params.conf", getenv("HOME"));
    for (char *rest = paths.data, *path; (path = strsep(&rest, ",:"));)
        add_parameter_file(settings, path);
    text_free(&paths);
}

static json_t *value_text(MPI_Datatype type, const void *value) {
    if (type == MPI_CHAR)
        return text_json(stack_is_secret("", value) ? WITHHELD : value);
    if (type == MPI_DOUBLE)
        return json_sprintf("%g", *(const double *)value);
    /* The buffer starts as zeros, so a narrow unsigned value reads right through the wide type. */
    return json_sprintf("%lld", type == MPI_INT ? *(const int *)value : *(const long long *)value);
}

/* NULL if the library has no such variable; JSON null if it has one that cannot be read from here. */
static json_t *read_variable(const char *name) {
    int index, unused = 0, no_text = 0, binding, count;
    MPI_Datatype type;
    MPI_T_enum names;
    MPI_T_cvar_handle handle;
    if (MPI_T_cvar_get_index(name, &index) != MPI_SUCCESS)
        return nullptr;
    if (MPI_T_cvar_get_info(index, nullptr, &no_text, &unused, &type, &names, nullptr, &no_text, &binding,
                            &unused) != MPI_SUCCESS ||
        binding != MPI_T_BIND_NO_OBJECT ||
        MPI_T_cvar_handle_alloc(index, nullptr, &handle, &count) != MPI_SUCCESS)
        return json_null();
    void *value = text_calloc((size_t)count + 4096, sizeof(long long));
    json_t *text = MPI_T_cvar_read(handle, value) == MPI_SUCCESS ? value_text(type, value) : json_null();
    free(value);
    survey_must(MPI_T_cvar_handle_free(&handle));
    return text;
}

/* The tool interface is never finalised: that crashes Open MPI after MPI_Finalize, and MPICH before it. */
static bool open_tool_interface(void) {
    static bool opened;
    int level;
    return opened = opened || (MPI_Query_thread(&level) == MPI_SUCCESS &&
                               MPI_T_init_thread(level, &level) == MPI_SUCCESS);
}

/* Open MPI forgets the variables of a component that it did not select, so the lack of one proves nothing
 * unless that component's own version is still there. */
static bool is_of_closed_component(const char *name) {
    static const char *const frameworks[] = {
        "accelerator_", "allocator_", "bml_",  "btl_",       "coll_",  "fbtl_",   "fcoll_",
        "fs_",          "hook_",      "io_",   "memory_",    "mpool_", "mtl_",    "op_",
        "opal_common_", "osc_",       "part_", "patcher_",   "pml_",   "rcache_", "sharedfp_",
        "shmem_",       "smsc_",      "topo_", "vprotocol_", nullptr};
    if (!stack_starts_with_any(name, frameworks))
        return false;
    const char *component = strchr(name + (starts_with(name, "opal_") ? strlen("opal_") : 0), '_') + 1;
    const size_t prefix = (size_t)(component - name) + strcspn(component, "_") + 1;
    int count = 0;
    survey_must(MPI_T_cvar_get_num(&count));
    for (int index = 0; index < count; index++) {
        char other[256] = "";
        int length = sizeof other, no_text = 0, unused;
        MPI_Datatype type;
        MPI_T_enum names;
        if (MPI_T_cvar_get_info(index, other, &length, &unused, &type, &names, nullptr, &no_text, &unused,
                                &unused) == MPI_SUCCESS &&
            strncmp(other, name, prefix) == 0 && strstr(other, "_major_version"))
            return false;
    }
    return true;
}

static void read_back(const char *name, json_t *setting, bool open_mpi) {
    const bool mca = json_is_true(json_object_get(setting, "mca"));
    json_object_del(setting, "mca");
    if (open_mpi ? starts_with(name, "I_MPI_") || starts_with(name, "MPIR_CVAR_") : mca)
        json_object_set_new(setting, "foreign", json_true());
    if (!(open_mpi ? mca : starts_with(name, "MPIR_CVAR_")) || !open_tool_interface())
        return;
    json_t *value = read_variable(name);
    if (value)
        json_object_set_new(setting, "read", value);
    else if (open_mpi && is_of_closed_component(name))
        json_object_set_new(setting, "closed", json_true());
    else
        json_object_set_new(setting, "known", json_false());
    /* The gate may be open through the site's own parameter file. */
    if (starts_with(name, "coll_tuned_") && (value = read_variable("coll_tuned_use_dynamic_rules")))
        json_object_set_new(setting, "dynamic_rules", value);
}

json_t *survey_settings(const NodeInfo *node) {
    json_t *settings = json_object(), *value;
    Pairs environment = {};
    const char *name;
    stack_environment(&environment);
    PAIRS_EACH (&environment, variable) {
        name = strchr(variable->name, '/') + 1;
        if (stack_starts_with_any(name, tuning))
            add_setting(settings, name + (starts_with(name, MCA) ? strlen(MCA) : 0), variable->value,
                        "environment", name);
    }
    pairs_free(&environment);
    /* A sweep names the variables that it set, so that their arrival on every rank is checked. */
    char *expected = text_format("%s", getenv("MINISCF_EXPECT") ? getenv("MINISCF_EXPECT") : "");
    for (char *rest = expected; (name = strsep(&rest, ","));) {
        const char *value = getenv(name);
        if (value && !stack_starts_with_any(name, tuning))
            add_setting(settings, name, value, "environment", name);
    }
    free(expected);
#ifdef OPEN_MPI
    const bool open_mpi = true;
#else
    const bool open_mpi = false;
#endif
    if (open_mpi)
        add_parameter_files(settings);
    json_object_foreach (settings, name, value)
        read_back(name, value, open_mpi);
    if (node->blas_kernel[0]) {
        json_object_set_new(json_object_get(settings, "OPENBLAS_CORETYPE"), "read",
                            json_string(node->blas_kernel));
        json_object_set_new(json_object_get(settings, "OPENBLAS_NUM_THREADS"), "read",
                            json_sprintf("%d", (int)node->blas_threads));
    }
    return settings;
}
