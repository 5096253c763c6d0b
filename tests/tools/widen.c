/* widen FROM TO RANKS: writes a record of many ranks, 100 a node, by repeating the ranks of a small one. */
#include "diag/record/record.h"

int main(int argc, char **argv) {
    Record small, wide;
    Text error = {};
    const long ranks = argc == 4 ? strtol(argv[3], nullptr, 10) : 0;
    if (ranks < 1 || !record_read(argv[1], &small, &error))
        return 2;
    json_object_set_new(small.manifest, "ranks", json_integer(ranks));
    if (!record_create(argv[2], json_incref(small.manifest), &wide, &error))
        return 2;
    wide.bytes = text_malloc((size_t)ranks * sizeof(RankLog));
    for (long rank = 0; rank < ranks; rank++) {
        const RankHead *model = small.ranks[rank % small.rank_count].head;
        RankHead *head = memcpy(wide.bytes + wide.length, model, (size_t)model->bytes);
        head->rank = rank;
        head->node.cpus = head->node.bound_cpus = 100;
        snprintf(head->node.host, sizeof head->node.host, "node%04ld", rank / 100);
        wide.length += (size_t)model->bytes;
    }
    const bool saved = record_save(&wide, &error);
    record_free(&wide);
    record_free(&small);
    return !saved;
}
