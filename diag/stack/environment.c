/* The environment variables and limits that bear on a run. Only known families of variables are read at all,
 * and of those any value that could be a secret is withheld. */
#include "diag/stack/stack.h"

#include <ctype.h>
#include <sys/resource.h>
#include <unistd.h>

static const char *const families[] = {"OMPI_MCA_",
                                       "PMIX_MCA_",
                                       "PRTE_MCA_",
                                       "I_MPI_",
                                       "MPIR_CVAR_",
                                       "MPICH_",
                                       "MV2_",
                                       "MVP_",
                                       "UCX_",
                                       "FI_",
                                       "PSM2_",
                                       "PSM3_",
                                       "HCOLL_",
                                       "OMP_",
                                       "GOMP_",
                                       "KMP_",
                                       "OPENBLAS_",
                                       "GOTO_",
                                       "MKL_",
                                       "BLIS_",
                                       "ELPA_",
                                       "MALLOC_",
                                       "GLIBC_TUNABLES=",
                                       "LD_PRELOAD=",
                                       "LD_LIBRARY_PATH=",
                                       "LOADEDMODULES=",
                                       "SLURM_JOB_ID=",
                                       "SLURM_JOB_PARTITION=",
                                       "SLURM_CPU_BIND=",
                                       "SLURM_MPI_TYPE=",
                                       "SLURM_TASKS_PER_NODE=",
                                       "PBS_JOBID=",
                                       nullptr};

/* What launchers export for their own use. */
static const char *const plumbing[] = {"OMPI_MCA_orte_",
                                       "OMPI_MCA_ess",
                                       "OMPI_MCA_initial_wdir",
                                       "OMPI_MCA_pmix=",
                                       "OMPI_MCA_shmem_RUNTIME_QUERY_hint",
                                       "OMPI_MCA_mpi_oversubscribe",
                                       "OMPI_MCA_PREFIXES",
                                       "OMPI_MCA_cpu_type",
                                       "OMPI_MCA_num_procs",
                                       "PMIX_MCA_mca_base_component_show",
                                       "PMIX_MCA_psec=",
                                       "I_MPI_INFO_",
                                       "I_MPI_HYDRA_UUID",
                                       "I_MPI_HYDRA_TOPOLIB",
                                       "MV2_COMM_WORLD_",
                                       "MVP_COMM_WORLD_",
                                       "MV2_NODE_ID",
                                       "MVP_NODE_ID",
                                       "MV2_NUM_NODES_IN_JOB",
                                       "MVP_NUM_NODES_IN_JOB",
                                       "I_MPI_PIN_INFO",
                                       "I_MPI_PIN_MAPPING",
                                       "I_MPI_INTERNAL_",
                                       "I_MPI_RETURN_",
                                       "I_MPI_BIND_WIN_",
                                       "I_MPI_MPIRUN",
                                       "I_MPI_ROOT",
                                       "MPIR_CVAR_CH3_INTERFACE_HOSTNAME",
                                       nullptr};

bool stack_starts_with_any(const char *text, const char *const *prefixes) {
    while (*prefixes && !starts_with(text, *prefixes))
        prefixes++;
    return *prefixes != nullptr;
}

/* A long run of letters and digits together. In a path, that is a package manager's hash. */
static bool looks_random(const char *value) {
    int letters = 0, digits = 0;
    for (const char *c = value; *c && value[0] != '/'; c++) {
        letters = isalnum((unsigned char)*c) ? letters + (isalpha((unsigned char)*c) != 0) : 0;
        digits = isalnum((unsigned char)*c) ? digits + (isdigit((unsigned char)*c) != 0) : 0;
        if (letters + digits >= 16 && letters > 0 && digits > 0)
            return true;
    }
    return false;
}

bool stack_is_secret(const char *name, const char *value) {
    static const char *const words[] = {"key",       "token",  "secret", "passw",       "passphrase", "_pass",
                                        "_pwd",      "cred",   "auth",   "cookie",      "jwt",        "licen",
                                        "signature", "bearer", "uuid",   "precondition"};
    static const char *const prefixes[] = {"ghp_", "github_pat_", "glpat-",     "sk-",  "xox",
                                           "AKIA", "eyJ",         "-----BEGIN", nullptr};
    for (size_t i = 0; i < sizeof words / sizeof words[0]; i++)
        if (strcasestr(name, words[i]) ||
            (strcasestr(value, words[i]) && (value[0] != '/' || strchr(value, '='))))
            return true;
    const char *address = strstr(value, "://");
    return (address && strpbrk(address, "@?")) || stack_starts_with_any(value, prefixes) || looks_random(value);
}

void stack_environment(Pairs *stack) {
    for (char **entry = environ; *entry; entry++) {
        const char *equals = strchr(*entry, '=');
        if (!equals || !stack_starts_with_any(*entry, families) || stack_starts_with_any(*entry, plumbing))
            continue;
        char *name = text_format("%.*s", (int)(equals - *entry), *entry);
        pairs_set(stack, "environment/", name, "%s", stack_is_secret(name, equals + 1) ? WITHHELD : equals + 1);
        free(name);
    }
}

void stack_limits(Pairs *stack) {
    static const struct {
        const char *name;
        __rlimit_resource_t resource;
    } limits[] = {{"locked_memory", RLIMIT_MEMLOCK}, {"stack", RLIMIT_STACK},
                  {"address_space", RLIMIT_AS},      {"data", RLIMIT_DATA},
                  {"open_files", RLIMIT_NOFILE},     {"processes", RLIMIT_NPROC}};
    struct rlimit limit;
    for (size_t i = 0; i < sizeof limits / sizeof limits[0]; i++) {
        if (getrlimit(limits[i].resource, &limit) != 0)
            continue;
        if (limit.rlim_cur == RLIM_INFINITY)
            pairs_set(stack, "limits/", limits[i].name, "unlimited");
        else
            pairs_set(stack, "limits/", limits[i].name, "%llu", (unsigned long long)limit.rlim_cur);
    }
    char text[128];
    const char *choice =
        strchr(stack_read_file("", "/sys/kernel/mm/transparent_hugepage/enabled", text, sizeof text), '[');
    if (choice)
        pairs_set(stack, "limits/", "transparent_hugepages", "%.*s", (int)strcspn(choice + 1, "]"), choice + 1);
}
