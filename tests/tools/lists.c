/* `lists RANKS SEED` prints a valid list of calls, with random arguments, that has every MPI routine which a
 * replay makes. `lists A B` says whether each rank makes the same calls in two lists, whatever their handles
 * are named. */
#include "app/deck/list_source.h"
#include "kernels/failure.h"
#include "kernels/random.h"

#include <ctype.h>

static uint64_t draws;
static int ranks;
static Text list;

static int below(int limit) {
    return (int)(random_mix(++draws) % (uint64_t)limit);
}

static const char *among(const char *const *words, int count) {
    return words[below(count)];
}
#define ONE_OF(...)                                                                                            \
    among((const char *const[]){__VA_ARGS__}, sizeof((const char *const[]){__VA_ARGS__}) / sizeof(char *))
#define LINE(format, ...) text_add(&list, format "\n", __VA_ARGS__)

/* Some lie beyond the size at which messages are sent without waiting. */
static int any_count(void) {
    return below(8) ? below(40) : 5000 + below(9000);
}

static const char *any_comm(void) {
    return ONE_OF("world", "twin", "alike", "early", "split", "made", "alone", "ring");
}

static const char *any_type(void) {
    return ONE_OF("MPI_INT", "MPI_DOUBLE", "MPI_CHAR", "MPI_DOUBLE_COMPLEX", "t0", "t1", "t2", "t3", "t4", "t5",
                  "t6", "t7", "t8", "t9", "t10");
}

static Phrase number(int value) {
    Phrase phrase;
    snprintf(phrase.s, sizeof phrase.s, "%d", value);
    return phrase;
}

/* A number for each rank; and displacements with gaps, in either order. */
static Phrase each(int first, int step) {
    Text text = {};
    for (int i = 0; i < ranks; i++)
        text_add(&text, "%s%d", i ? "," : "", first + i * step);
    return text_phrase(&text);
}

static Phrase places(int count, int unit) {
    const int step = (count + below(3)) * unit;
    return below(2) ? each(0, step) : each((ranks - 1) * step, -step);
}

static void add_types(void) {
    const int n = 1 + below(3), gap = n + below(4);
    LINE("t0 = MPI_Type_contiguous count=%d oldtype=MPI_SHORT", n);
    LINE("t1 = MPI_Type_vector count=%d blocklength=%d stride=%d oldtype=t0", 1 + below(3), n, gap);
    LINE("t2 = MPI_Type_create_hvector count=2 blocklength=%d stride=%d oldtype=MPI_INT", n, 4 * gap);
    LINE("t3 = MPI_Type_indexed count=2 blocklengths=%d,1 displacements=%d,0 oldtype=MPI_DOUBLE", n, gap);
    LINE("t4 = MPI_Type_create_hindexed count=2 blocklengths=%d,1 displacements=0,%d oldtype=MPI_INT", n,
         4 * gap);
    LINE("t5 = MPI_Type_create_indexed_block count=2 blocklength=%d displacements=0,%d oldtype=MPI_FLOAT", n,
         gap);
    LINE("t6 = MPI_Type_create_hindexed_block count=2 blocklength=%d displacements=%d,0 oldtype=MPI_CHAR", n,
         gap);
    LINE("t7 = MPI_Type_create_struct count=2 blocklengths=%d,1 displacements=0,%d types=MPI_INT,MPI_DOUBLE", n,
         8 * gap);
    LINE("t8 = MPI_Type_create_subarray ndims=2 sizes=%d,3 subsizes=%d,2 starts=0,%d order=%s oldtype=MPI_INT",
         gap, n, below(2), ONE_OF("MPI_ORDER_C", "MPI_ORDER_FORTRAN"));
    LINE("t9 = MPI_Type_create_resized oldtype=t0 lb=0 extent=%d", 2 * gap);
    LINE("t10 = MPI_Type_dup oldtype=t%d", below(9));
    for (int i = 0; i <= 10; i++)
        LINE("MPI_Type_commit datatype=t%d", i);
}

/* Those that carry traffic have the world's ranks in the world's order. */
static void add_communicators(void) {
    const int last = ranks - 1;
    LINE("all = MPI_Comm_group comm=%s", "world");
    LINE("g1 = MPI_Group_incl group=all n=1 ranks=%d\ng2 = MPI_Group_excl group=all n=1 ranks=%d", below(ranks),
         below(ranks));
    LINE("g3 = MPI_Group_range_incl group=all n=1 ranges=0,%d,1\ng4 = MPI_Group_range_excl group=all n=1 "
         "ranges=0,0,1",
         last);
    LINE("g5 = MPI_Group_union group1=g1 group2=g2\ng6 = MPI_Group_intersection group1=g3 group2=%s", "g4");
    LINE("g7 = MPI_Group_difference group1=all group2=g1\nMPI_Group_free group=g%d", 4 + below(4));
    LINE("twin = MPI_Comm_dup comm=world\nalike = MPI_Comm_dup_with_info comm=%s", ONE_OF("world", "twin"));
    LINE("early, r = MPI_Comm_idup comm=world\nMPI_Wait request=r\nsplit = MPI_Comm_split comm=world color=%d "
         "key=0",
         below(9));
    LINE(
        "made = MPI_Comm_create comm=world group=all\nalone = MPI_Comm_create_group comm=world group=g3 tag=%d",
        below(9));
    LINE("node = MPI_Comm_split_type comm=world split_type=MPI_COMM_TYPE_SHARED key=%d", below(9));
    LINE("0: part = MPI_Comm_split comm=world color=0 key=0\n1-%d: part = MPI_Comm_split comm=world color=1 "
         "key=0",
         last);
    for (int rank = 0; rank < ranks; rank++) {
        LINE("%d: bridge = MPI_Intercomm_create local_comm=part local_leader=0 %s tag=3", rank,
             rank == 0   ? "peer_comm=world remote_leader=1"
             : rank == 1 ? "peer_comm=world remote_leader=0"
                         : "");
        LINE("%d: merged = MPI_Intercomm_merge intercomm=bridge high=%d", rank, rank > 0);
        LINE("%d: ring = MPI_Dist_graph_create_adjacent comm_old=world indegree=1 sources=%d outdegree=1 "
             "destinations=%d reorder=0",
             rank, (rank + last) % ranks, (rank + 1) % ranks);
        LINE("%d: loose = MPI_Dist_graph_create comm_old=world n=1 sources=%d degrees=1 destinations=%d "
             "reorder=0",
             rank, rank, below(ranks));
    }
    LINE("far = MPI_Comm_remote_group comm=bridge\nMPI_Allreduce count=%d datatype=MPI_INT op=MPI_SUM "
         "comm=bridge",
         below(9));
    LINE("line = MPI_Cart_create comm_old=world ndims=2 dims=%d,1 periods=0,0 reorder=0", ranks);
    LINE("row = MPI_Cart_sub comm=line remain_dims=1,%d", below(2));
    LINE("graph = MPI_Graph_create comm_old=world nnodes=%d index=%s edges=%s reorder=0", ranks, each(1, 1).s,
         each(last, -1).s);
    LINE("MPI_Comm_disconnect comm=%s\nMPI_Comm_free comm=%s", "loose", "node");
}

static void add_completion(int rank) {
    LINE("%d: %s", rank,
         ONE_OF("MPI_Wait request=r", "MPI_Test request=r", "MPI_Waitall count=1 requests=r",
                "MPI_Testall count=1 requests=r", "MPI_Waitany count=2 completed=r",
                "MPI_Testany count=3 completed=r", "MPI_Waitsome incount=2 completed=r",
                "MPI_Testsome incount=1 completed=r"));
}

/* `form` is 0 for the blocking call, 1 for the one with a request, and 2 for the persistent one. */
static void add_start(int rank, const char *stem, int form, const char *arguments) {
    if (form == 1)
        LINE("%d: r = MPI_I%c%s %s", rank, tolower(stem[0]), stem + 1, arguments);
    else
        LINE("%d: %sMPI_%s%s %s", rank, form ? "r = " : "", stem, form ? "_init" : "", arguments);
    if (form == 2)
        LINE("%d: %s", rank, ONE_OF("MPI_Start request=r", "MPI_Startall count=1 requests=r"));
}

static void add_end(int rank, int form) {
    if (form > 0)
        add_completion(rank);
    if (form == 2)
        LINE("%d: MPI_Request_free request=r", rank);
}

/* A ready send needs its receive to have begun. */
static void add_message(const char *stem, int form) {
    const int from = below(ranks), to = (from + 1 + below(ranks - 1)) % ranks, count = any_count(),
              tag = below(99);
    const char *type = any_type(), *comm = any_comm();
    const int receive = stem[0] == 'R' ? 1 + below(2) : form;
    char *sent = text_format("count=%d datatype=%s dest=%d tag=%d comm=%s", count, type, to, tag, comm),
         *taken = text_format("count=%d datatype=%s source=%d tag=%d comm=%s", count + below(2), type, from,
                              tag, comm);
    add_start(to, "Recv", receive, taken);
    if (stem[0] == 'R')
        LINE("MPI_Barrier comm=%s", any_comm());
    add_start(from, stem, form, sent);
    add_end(from, form);
    add_end(to, receive);
    free(taken);
    free(sent);
}

static void add_probes_and_rings(void) {
    for (int form = 0; form < 2; form++) {
        const int count = any_count(), tag = below(99);
        LINE("0: MPI_Send count=%d datatype=MPI_INT dest=1 tag=%d comm=world", count, tag);
        LINE("1: MPI_%s source=0 tag=%d comm=world", form ? "Iprobe" : "Probe", tag);
        LINE("1: m = MPI_%s source=0 tag=%d comm=world", form ? "Improbe" : "Mprobe", tag);
        LINE("1: %s count=%d datatype=MPI_INT message=m", form ? "r = MPI_Imrecv" : "MPI_Mrecv", count);
        add_end(1, form);
    }
    LINE("r = MPI_Irecv count=%d datatype=MPI_INT source=0 tag=100 comm=world\nMPI_Cancel request=r\nMPI_Wait "
         "request=r",
         below(9));
    const int count = any_count();
    const char *type = any_type();
    for (int rank = 0; rank < ranks; rank++) {
        const int next = (rank + 1) % ranks, before = (rank + ranks - 1) % ranks;
        LINE("%d: MPI_Sendrecv sendcount=%d sendtype=%s dest=%d sendtag=1 recvcount=%d recvtype=%s source=%d "
             "recvtag=1 comm=twin",
             rank, count, type, next, count, type, before);
        LINE("%d: MPI_Sendrecv_replace count=%d datatype=%s dest=%d sendtag=2 source=%d recvtag=2 comm=twin",
             rank, count, type, next, before);
    }
}

/* One side's arguments. The neighbours of "ring" are one each way. */
static void add_side(const char *name, const char *side, const char *displs, int count, const char *type,
                     Text *text) {
    const bool neighbours = strstr(name, "eighbor"), typed = name[strlen(name) - 1] == 'w';
    if (!displs)
        return text_add(text, " %scount=%d %stype=%s", side, count, side, type);
    text_add(text, " %scounts=%s %s=%s %stype%s=%s", side, neighbours ? number(count).s : each(count, 0).s,
             displs, neighbours ? "0" : places(count, typed ? 8 : 1).s, side, typed ? "s" : "", type);
    for (int i = 1; typed && !neighbours && i < ranks; i++)
        text_add(text, ",%s", type);
}

static void add_move(const char *name, int form) {
    const char last = name[strlen(name) - 1], *type = last == 'w' ? "MPI_DOUBLE" : any_type();
    const bool varies = last == 'v' || last == 'w', both = strstr(name, "toall"), scatters = name[0] == 'S';
    const bool rooted = scatters || name[0] == 'G', in_place = name[0] != 'N' && below(3) == 0;
    const int count = any_count(), root = below(ranks);
    const char *comm = name[0] == 'N' ? "ring" : any_comm();
    for (int rank = 0; rank < ranks; rank++) {
        const bool has_all = !rooted || rank == root;
        Text text = {};
        if (in_place && has_all)
            text_add(&text, " %sbuf=MPI_IN_PLACE", scatters ? "recv" : "send");
        if (scatters ? has_all : !(in_place && has_all))
            add_side(name, "send",
                     varies && both       ? "sdispls"
                     : varies && scatters ? "displs"
                                          : nullptr,
                     count, type, &text);
        if (scatters ? !(in_place && has_all) : has_all)
            add_side(name, "recv",
                     varies && both        ? "rdispls"
                     : varies && !scatters ? "displs"
                                           : nullptr,
                     count, type, &text);
        if (rooted)
            text_add(&text, " root=%d", root);
        text_add(&text, " comm=%s", comm);
        add_start(rank, name, form, text.data);
        add_end(rank, form);
        text_free(&text);
    }
}

static void add_together(const char *name, int form) {
    const int count = any_count();
    Text text = {};
    if (streq(name, "Bcast"))
        text_add(&text, "count=%d datatype=%s", count, any_type());
    else if (!streq(name, "Barrier"))
        text_add(&text, "%s%s=%s %s", !streq(name, "Reduce") && below(3) == 0 ? "sendbuf=MPI_IN_PLACE " : "",
                 !strchr(name, '_')      ? "count"
                 : strstr(name, "block") ? "recvcount"
                                         : "recvcounts",
                 streq(name, "Reduce_scatter") ? each(count, 1).s : number(count).s,
                 ONE_OF("datatype=MPI_DOUBLE op=MPI_SUM", "datatype=MPI_INT op=MPI_MAX",
                        "datatype=MPI_UNSIGNED op=MPI_BXOR", "datatype=MPI_2INT op=MPI_MINLOC",
                        "datatype=MPI_FLOAT op=MPI_PROD", "datatype=t0 op=own"));
    if (in_word_list("Bcast Reduce", name))
        text_add(&text, " root=%d", below(ranks));
    text_add(&text, " comm=%s", any_comm());
    for (int rank = 0; rank < ranks; rank++) {
        add_start(rank, name, form, text.data);
        add_end(rank, form);
    }
    text_free(&text);
}

static void add_accesses(int target, bool with_requests) {
    const int n = 1 + below(20);
    char *there = text_format("target_rank=%d target_disp=%d target_count=%d target_datatype=MPI_INT", target,
                              below(50), n),
         *here = text_format("origin_count=%d origin_datatype=MPI_INT", n);
    const char *named = with_requests ? "r = MPI_R" : "MPI_",
               *wait = with_requests ? "\nMPI_Wait request=r" : "";
    LINE("%sput %s %s win=w%s\n%sget %s %s win=w%s", named, here, there, wait, named, here, there, wait);
    LINE("%saccumulate %s %s op=MPI_SUM win=w%s", named, here, there, wait);
    LINE("%sget_accumulate %s result_count=%d result_datatype=MPI_INT %s op=MPI_SUM win=w%s", named, here, n,
         there, wait);
    LINE("MPI_Fetch_and_op datatype=MPI_LONG target_rank=%d target_disp=%d op=MPI_SUM win=w", target,
         80 + below(9));
    LINE("MPI_Compare_and_swap datatype=MPI_LONG target_rank=%d target_disp=%d win=w", target, 90 + below(9));
    free(here);
    free(there);
}

static void add_window(const char *maker) {
    const int target = below(ranks);
    LINE("w = MPI_Win_%s size=%d disp_unit=8 comm=%s\nMPI_Win_fence win=w", maker, 1024 + 8 * below(99),
         any_comm());
    add_accesses(target, false);
    LINE("MPI_Win_fence assert=%s win=w\nMPI_Win_lock lock_type=MPI_LOCK_SHARED rank=%d win=w",
         "MPI_MODE_NOSUCCEED", target);
    add_accesses(target, true);
    LINE("MPI_Win_flush_local rank=%d win=w\nMPI_Win_flush rank=%d win=w\nMPI_Win_unlock rank=%d win=w", target,
         target, target);
    LINE("%s",
         "MPI_Win_lock_all win=w\nMPI_Win_sync win=w\nMPI_Win_flush_local_all win=w\nMPI_Win_flush_all win=w\n"
         "MPI_Win_unlock_all win=w\nMPI_Barrier comm=world");
    for (int polls = 0; polls < 2; polls++)
        LINE("MPI_Win_post group=all win=w\nMPI_Win_start group=all win=w\nMPI_Win_complete win=w\nMPI_Win_%s "
             "win=w",
             polls ? "test" : "wait");
    LINE("MPI_Win_free win=%s", "w");
}

static void for_words(const char *words, int forms, void (*add)(const char *, int)) {
    char *copy = text_format("%s", words), *rest = copy;
    for (const char *word; (word = lines_word(&rest));)
        for (int form = 0; form < forms; form++)
            add(word, form);
    free(copy);
}

/* The run starts and ends MPI itself, and MPI 3 has dropped the last three. */
static int name_missing(void) {
    int missing = 0;
    for (const Routine *row = mpi_routines; row->names; row++) {
        char *names = text_format("%s %s %s", row->names, row->nonblocking ? row->nonblocking : "",
                                  row->persistent ? row->persistent : ""),
             *rest = names;
        for (const char *name; row->role != ROLE_INIT && row->role != ROLE_FINALIZE &&
                               row->role != ROLE_ERROR_HANDLER && (name = lines_word(&rest));) {
            char *word = text_format("%s ", name);
            if (routine_is_replayed(name) && !strcasestr(list.data, word) &&
                !in_word_list("MPI_Type_hvector MPI_Type_hindexed MPI_Type_struct", name))
                missing += fprintf(stderr, "no call of %s\n", name) > 0;
            free(word);
        }
        free(names);
    }
    return missing;
}

static int generate(void) {
    LINE("ranks %d\nMPI_Buffer_attach size=20000000\nown = MPI_Op_create commute=%d", ranks, below(2));
    add_types();
    add_communicators();
    add_probes_and_rings();
    for (int turn = 0; turn < 4; turn++)
        for_words("Send Ssend Bsend Rsend", 3, add_message);
    for_words("Barrier Bcast Reduce Allreduce Scan Exscan Reduce_scatter Reduce_scatter_block", 2,
              add_together);
    for_words(
        "Gather Gatherv Scatter Scatterv Allgather Allgatherv Alltoall Alltoallv Alltoallw Neighbor_allgather "
        "Neighbor_allgatherv Neighbor_alltoall Neighbor_alltoallv Neighbor_alltoallw",
        2, add_move);
    add_window("allocate");
    add_window("allocate_shared");
    add_window("create");
    LINE("MPI_Op_free op=own\nMPI_Type_free datatype=t%d", below(11));
    return fputs(list.data, stdout) < 0 || name_missing() > 0;
}

/* The list's own handles count as alike. */
static bool same_value(const Argument *argument, Value a, Value b) {
    const bool of_handles = argument->kind >= ARG_DATATYPES && argument->kind <= ARG_REQUESTS;
    bool same = a.count == b.count;
    for (int64_t i = 0; same && i < a.count; i++)
        same = a.items[i] == b.items[i] || (of_handles && a.items[i] > 0 && b.items[i] > 0);
    return same || argument_is_late(argument);
}

static const Call *next_call(const List *from, Cursor *cursor, int64_t rank) {
    const ListLine *line;
    while ((line = list_next(from, cursor)) && (line->kind != LINE_CALL || !list_names_rank(from, line, rank)))
        continue;
    return line ? list_call(from, line) : nullptr;
}

static int compare(char **paths) {
    static ListSource sources[2];
    static List lists[2];
    for (int i = 0; i < 2; i++)
        if (list_source_read(paths[i], &sources[i]) ||
            list_source_parse(&sources[i], LIST_EVERY_RANK, &lists[i]))
            return puts(failure.message) >= 0;
    for (int64_t rank = 0; rank < lists[0].ranks; rank++) {
        Cursor cursors[2] = {{0}, {0}};
        for (const Call *a, *b; a = next_call(&lists[0], &cursors[0], rank),
                                b = next_call(&lists[1], &cursors[1], rank), a || b;) {
            bool same = a && b && streq(a->name, b->name);
            for (int i = 0; same && i < a->signature->count; i++)
                same = same_value(&a->signature->arguments[i], a->values[i], b->values[i]);
            if (!same)
                return printf("rank %lld differs on line %lld\n", (long long)rank,
                              (long long)lists[0].lines[cursors[0].next - 1].number) > 0;
        }
    }
    return 0;
}

int main(int count, char **words) {
    if (count != 3)
        return 2;
    ranks = (int)strtol(words[1], nullptr, 10);
    draws = strtoull(words[2], nullptr, 10) << 32;
    return ranks > 1 ? generate() : compare(words + 1);
}
