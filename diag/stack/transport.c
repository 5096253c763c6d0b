#include "diag/stack/stack.h"

#include <dirent.h>
#include <netinet/in.h>
#include <sys/socket.h>

static bool has_remote_socket(void) {
    DIR *files = opendir("/proc/self/fd");
    bool found = false;
    for (const struct dirent *entry; files && !found && (entry = readdir(files));) {
        const int file = (int)strtol(entry->d_name, nullptr, 10);
        struct sockaddr_in here = {}, there = {};
        socklen_t size = sizeof here, other_size = sizeof there;
        found = getsockname(file, &here, &size) == 0 && getpeername(file, &there, &other_size) == 0 &&
                here.sin_family == AF_INET && here.sin_addr.s_addr != there.sin_addr.s_addr;
    }
    if (files)
        closedir(files);
    return found;
}

/* MPI has no call that names its transport, so this lists what the process has mapped and connected. */
void stack_transport(Pairs *stack) {
    static const char *const signs[][2] = {{"mca_pml_ob1", "pml ob1"}, {"mca_pml_ucx", "pml ucx"},
                                           {"mca_pml_cm", "pml cm"},   {"/dev/shm/", "shared memory"},
                                           {"/SYSV", "shared memory"}, {"/dev/infiniband/", "InfiniBand verbs"},
                                           {"/dev/hfi1", "Omni-Path"}, {"/dev/cxi", "Slingshot"},
                                           {"libucp.", "UCX loaded"},  {"libfabric.", "libfabric loaded"}};
    FILE *maps = fopen("/proc/self/maps", "re");
    for (char line[1024]; maps && fgets(line, sizeof line, maps);)
        for (size_t i = 0; i < sizeof signs / sizeof signs[0]; i++)
            if (strstr(line, signs[i][0]))
                pairs_set(stack, "transport/", signs[i][1], "%s", "");
    if (maps)
        fclose(maps);
    if (has_remote_socket())
        pairs_set(stack, "transport/", "TCP to other hosts", "%s", "");
}
