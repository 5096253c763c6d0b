/* The node, from the few files that are cheap enough for every rank to read at its start. */
#include "diag/probe/memory.h"
#include "diag/stack/stack.h"

#include <sched.h>
#include <sys/utsname.h>
#include <unistd.h>

/* The value of the first line that starts with `name`, in the style of cpuinfo or os-release. */
static bool copy_value(const char *text, const char *name, char *value, size_t size) {
    const char *line = text;
    while (line && !starts_with(line, name))
        line = (line = strchr(line, '\n')) ? line + 1 : nullptr;
    if (!line)
        return false;
    line += strlen(name);
    line += strspn(line, " \t:=\"");
    snprintf(value, size, "%.*s", (int)strcspn(line, "\"\n"), line);
    return true;
}

static void read_cpu(const char *root, NodeInfo *node) {
    char text[6144], part[16] = "", maker[16] = "";
    stack_read_file(root, "/proc/cpuinfo", text, sizeof text);
    if (!copy_value(text, "model name", node->cpu, sizeof node->cpu) &&
        !copy_value(text, "cpu\t", node->cpu, sizeof node->cpu) &&
        copy_value(text, "CPU part", part, sizeof part) &&
        copy_value(text, "CPU implementer", maker, sizeof maker))
        snprintf(node->cpu, sizeof node->cpu, "Arm implementer %s part %s", maker, part);
    snprintf(node->vector_unit, sizeof node->vector_unit, "%s",
             strstr(text, " avx512vl") ? "avx512"
             : strstr(text, " avx2")   ? "avx2"
                                       : "");
}

static int64_t number_in(const char *root, const char *folder, const char *name, const char *field) {
    char text[8192], value[32] = "";
    char *path = text_format("%s/%s", folder, name);
    copy_value(stack_read_file(root, path, text, sizeof text), field, value, sizeof value);
    free(path);
    return strtoll(value, nullptr, 10);
}

/* A limit may sit at any level above the process. File cache counts as used but gives way, so it is left out.
 */
static void read_cgroup_room(const char *root, NodeInfo *node) {
    char text[4096];
    stack_read_file(root, "/proc/self/cgroup", text, sizeof text);
    const char *v1 = strstr(text, ":memory:"), *v2 = strstr(text, "0::");
    if (!v1 && !v2)
        return;
    const char *path = v1 ? v1 + strlen(":memory:") : v2 + strlen("0::");
    char *folder = text_format("/sys/fs/cgroup%s%.*s", v1 ? "/memory" : "", (int)strcspn(path, "\n"), path);
    for (; strlen(folder) >= strlen("/sys/fs/cgroup"); *strrchr(folder, '/') = '\0') {
        const int64_t limit = number_in(root, folder, v1 ? "memory.limit_in_bytes" : "memory.max", "");
        if (limit <= 0 || limit > INT64_MAX / 2)
            continue;
        const int64_t room = limit - number_in(root, folder, "memory.stat", v1 ? "total_rss " : "anon ");
        if (room < node->memory_room) {
            node->memory_room = room;
            node->room_is_cgroup = true;
        }
    }
    free(folder);
}

void stack_locate(const char *root, NodeInfo *node) {
    char text[4096];
    struct utsname system;
    if (uname(&system) == 0) {
        snprintf(node->host, sizeof node->host, "%s", system.nodename);
        snprintf(node->kernel, sizeof node->kernel, "%.8s %.48s %.12s", system.sysname, system.release,
                 system.machine);
    }
    copy_value(stack_read_file(root, "/etc/os-release", text, sizeof text), "PRETTY_NAME", node->os,
               sizeof node->os);
    read_cpu(root, node);
    node->cpus = sysconf(_SC_NPROCESSORS_ONLN);
    node->memory_room =
        memory_field(stack_read_file(root, "/proc/meminfo", text, sizeof text), "MemAvailable:");
    read_cgroup_room(root, node);
    stack_read_blas(node);
}

void stack_read_binding(NodeInfo *node) {
    char text[8192];
    cpu_set_t sets[8]; /* 8192 CPUs, the kernel's most */
    copy_value(stack_read_file("", "/proc/self/status", text, sizeof text), "Cpus_allowed_list", node->binding,
               sizeof node->binding);
    node->bound_cpus =
        sched_getaffinity(0, sizeof sets, sets) == 0 ? CPU_COUNT_S(sizeof sets, sets) : node->cpus;
}

/* The first of the variables that is set. */
static int64_t launcher_number(const char *const *names, int64_t otherwise) {
    while (*names && !getenv(*names))
        names++;
    const char *value = *names ? getenv(*names) : nullptr;
    return value ? strtoll(value, nullptr, 10) : otherwise;
}

int64_t stack_ranks_on_this_node(void) {
    return launcher_number((const char *const[]){"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS", nullptr}, 0);
}

int64_t stack_ranks_on_node(void) {
    /* Slurm's list starts with the first node, which holds rank 0. */
    return launcher_number((const char *const[]){"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS",
                                                 "SLURM_STEP_TASKS_PER_NODE", nullptr},
                           1);
}

int64_t stack_rank_on_node(void) {
    return launcher_number(
        (const char *const[]){"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "SLURM_LOCALID", nullptr}, 0);
}

int64_t stack_rank(void) {
    return launcher_number((const char *const[]){"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK",
                                                 "MV2_COMM_WORLD_RANK", "MVP_COMM_WORLD_RANK", "PALS_RANKID",
                                                 "ALPS_APP_PE", "SLURM_PROCID", nullptr},
                           0);
}

int64_t stack_ranks(void) {
    return launcher_number(
        (const char *const[]){"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS", nullptr}, 1);
}

void stack_read_schedule(double *running, double *queued) {
    char text[128];
    char *next = stack_read_file("", "/proc/thread-self/schedstat", text, sizeof text);
    *running = 1e-9 * strtod(next, &next);
    *queued = 1e-9 * strtod(next, nullptr);
}
