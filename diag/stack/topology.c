#include "diag/stack/stack.h"

#include <hwloc.h>

void stack_read_topology(NodeInfo *node) {
    hwloc_topology_t topology;
    if (hwloc_topology_init(&topology) != 0)
        return;
    if (hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED) == 0 &&
        hwloc_topology_load(topology) == 0) {
        const struct hwloc_obj *cache = hwloc_get_obj_by_type(topology, HWLOC_OBJ_L3CACHE, 0);
        node->packages = hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_PACKAGE);
        node->cores = hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_CORE);
        node->numa_nodes = hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_NUMANODE);
        node->cache_bytes =
            cache ? (int64_t)cache->attr->cache.size * hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_L3CACHE)
                  : 0;
        node->memory_bytes = (int64_t)hwloc_get_root_obj(topology)->total_memory;
    }
    hwloc_topology_destroy(topology);
}
