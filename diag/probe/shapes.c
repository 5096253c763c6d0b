#include "diag/probe/shapes.h"

#include "diag/base/text.h"
#include "diag/probe/handles.h"

#include <ctype.h>
#include <stdio.h>

void Cblacs_gridinfo(int context, int *rows, int *cols, int *row, int *col);
void elpa_get_integer(void *handle, const char *name, int *value, int *error);

/* A null handle is the program's error, and the call itself must be the one that reports it. */
static bool find_comm(const Frame *frame, MPI_Comm *comm) {
    *comm = HANDLE_IN(frame_word(frame, frame->tracked->comm));
    return *comm && (uintptr_t)*comm != null_handles[HANDLE_COMM];
}

static bool is_inter(MPI_Comm comm) {
    int inter = 0;
    return PMPI_Comm_test_inter(comm, &inter) == MPI_SUCCESS && inter;
}

static int neighbours(MPI_Comm comm, ArrayLength length) {
    int topology = MPI_UNDEFINED, in = 0, out = 0, unused;
    PMPI_Topo_test(comm, &topology);
    if (topology == MPI_CART && PMPI_Cartdim_get(comm, &in) == MPI_SUCCESS)
        return length == LENGTH_DIMENSIONS ? in : 2 * in;
    if (topology == MPI_GRAPH && PMPI_Comm_rank(comm, &unused) == MPI_SUCCESS &&
        PMPI_Graph_neighbors_count(comm, unused, &in) == MPI_SUCCESS)
        return in;
    if (topology == MPI_DIST_GRAPH && PMPI_Dist_graph_neighbors_count(comm, &in, &out, &unused) == MPI_SUCCESS)
        return length == LENGTH_SOURCES ? in : out;
    return 0;
}

static int length_from_comm(const Frame *frame, ArrayLength length) {
    MPI_Comm comm;
    int size = 0;
    if (!find_comm(frame, &comm))
        return 0;
    if (length != LENGTH_PEERS && length != LENGTH_GROUP)
        return neighbours(comm, length);
    const bool remote = length == LENGTH_PEERS && is_inter(comm);
    return (remote ? PMPI_Comm_remote_size(comm, &size) : PMPI_Comm_size(comm, &size)) == MPI_SUCCESS ? size
                                                                                                      : 0;
}

static int first_integer(const Frame *frame) {
    const Argument *arguments = frame->tracked->signature.arguments;
    int first = 0;
    while (arguments[first].kind != ARG_INTEGER && arguments[first].kind != ARG_COUNT)
        first++;
    return frame_integer(frame, first);
}

static int length_from_array(const Frame *frame, int argument, ArrayLength length) {
    const int *array = frame_word(frame, argument - 1), count = first_integer(frame);
    int64_t sum = 0;
    if (length == LENGTH_EDGES)
        return count > 0 && array ? array[count - 1] : 0;
    for (int i = 0; array && i < count; i++)
        sum += array[i];
    return (int)sum;
}

int shape_length(const Frame *frame, int argument) {
    const ArrayLength length = frame->tracked->signature.arguments[argument].detail;
    switch (length) {
    case LENGTH_ONE:
        return 1;
    case LENGTH_FIRST_INTEGER:
        return first_integer(frame);
    case LENGTH_TRIPLES:
        return (int)(3 * (int64_t)first_integer(frame));
    case LENGTH_LAST_INTEGER:
        return frame_integer(frame, argument - 1);
    case LENGTH_EDGES:
    case LENGTH_DEGREES:
        return length_from_array(frame, argument, length);
    default:
        return length_from_comm(frame, length);
    }
}

static bool is_root(const Frame *frame, int root) {
    MPI_Comm comm;
    int rank = -1;
    return root == MPI_ROOT || (find_comm(frame, &comm) && PMPI_Comm_rank(comm, &rank) == MPI_SUCCESS &&
                                rank == root && !is_inter(comm));
}

/* z goes with jobz, and u with jobu. */
static bool wants_vectors(const Frame *frame, const char *matrix) {
    char name[16];
    snprintf(name, sizeof name, "job%s", matrix);
    return toupper(*(const unsigned char *)frame_word(frame,
                                                      signature_find(&frame->tracked->signature, name))) == 'V';
}

uint64_t shape_skipped(const Frame *frame) {
    const Tracked *tracked = frame->tracked;
    const int root = tracked->root >= 0 ? frame_integer(frame, tracked->root) : 0;
    const bool at_root = tracked->root >= 0 && is_root(frame, root);
    uint64_t skipped = 0;
    bool in_place = false;
    for (int i = 0; i < tracked->signature.count; i++) {
        const Argument *argument = &tracked->signature.arguments[i];
        if (argument->kind == ARG_BUFFER)
            in_place = frame_word(frame, i) == MPI_IN_PLACE;
        if (((argument->only & ONLY_AT_ROOT) && !at_root) ||
            ((argument->only & UNLESS_INTER_ROOT) && root < 0) ||
            ((argument->only & UNLESS_IN_PLACE) && in_place) ||
            ((argument->only & ONLY_WITH_VECTORS) && !wants_vectors(frame, argument->name)))
            skipped |= 1ULL << i;
    }
    return skipped;
}

/* On the root's side of an intercommunicator, `root` is negative and the type may be any value. */
int64_t shape_bytes(const Frame *frame) {
    const Tracked *tracked = frame->tracked;
    const int at = tracked->bytes;
    if (at < 0 || (tracked->root >= 0 && frame_integer(frame, tracked->root) < 0))
        return 0;
    const Argument *arguments = tracked->signature.arguments;
    if ((arguments[at].only & UNLESS_IN_PLACE) && frame->words[at - 1] == MPI_IN_PLACE)
        return 0;
    int64_t count = 0;
    if (arguments[at].kind == ARG_COUNTS)
        for (int i = shape_length(frame, at) - 1; i >= 0; i--)
            count += ((const int *)frame->words[at])[i];
    else
        count = (int64_t)frame_integer(frame, at) * (arguments[at].detail ? shape_length(frame, at) : 1);
    int type = at + 1;
    while (arguments[type].kind != ARG_HANDLE)
        type++;
    return count > 0 ? count * datatype_bytes((uintptr_t)HANDLE_IN(frame->words[type])) : 0;
}

static void world_ranks(MPI_Group group, int count, const int *ranks, int64_t *in_world) {
    MPI_Group world;
    int translated[3] = {-1, -1, -1};
    if (PMPI_Comm_group(MPI_COMM_WORLD, &world) == MPI_SUCCESS) {
        PMPI_Group_translate_ranks(group, count, ranks, world, translated);
        PMPI_Group_free(&world);
    }
    PMPI_Group_free(&group);
    for (int i = 0; i < count; i++)
        in_world[i] = translated[i] < 0 ? -1 : translated[i];
}

void shape_members(MPI_Comm comm, int64_t made[MADE_ITEMS]) {
    int rank, size;
    MPI_Group group;
    if (PMPI_Comm_rank(comm, &rank) != MPI_SUCCESS || PMPI_Comm_size(comm, &size) != MPI_SUCCESS ||
        PMPI_Comm_group(comm, &group) != MPI_SUCCESS)
        return;
    made[MADE_RANK] = rank;
    made[MADE_SIZE] = size;
    world_ranks(group, 3, (const int[]){0, size > 1, size - 1}, &made[MADE_FIRST]);
    if (is_inter(comm) && PMPI_Comm_remote_size(comm, &size) == MPI_SUCCESS &&
        PMPI_Comm_remote_group(comm, &group) == MPI_SUCCESS) {
        made[MADE_REMOTE_SIZE] = size;
        world_ranks(group, 1, (const int[]){0}, &made[MADE_REMOTE_FIRST]);
    }
}

/* Each integer has twice its room, in case the library's are 64 bits wide. */
GridPosition shape_grid(int context) {
    static int has_blacs = -1;
    int answers[4][2] = {{-1}, {-1}, {-1}, {-1}};
    if (has_blacs < 0)
        has_blacs = symbol_next("Cblacs_gridinfo") != nullptr;
    if (has_blacs && context >= 0)
        Cblacs_gridinfo(context, answers[0], answers[1], answers[2], answers[3]);
    return (GridPosition){answers[0][0], answers[1][0], answers[2][0], answers[3][0]};
}

/* Fortran passes a class as a descriptor, whose first word is what C knows as the handle. */
void *shape_elpa_object(const Frame *frame) {
    return frame->symbol->convention == GFORTRAN_OBJECT ? *(void **)frame->words[0] : frame->words[0];
}

int shape_elpa_integer(void *object, const char *name) {
    static int has_c_interface = -1;
    int value = 0, error = 1;
    if (has_c_interface < 0)
        has_c_interface = symbol_next("elpa_get_integer") != nullptr;
    if (has_c_interface && object)
        elpa_get_integer(object, name, &value, &error);
    return error ? 0 : value;
}

GridPosition shape_elpa_grid(void *object, MPI_Comm lines[2]) {
    GridPosition grid = {};
    const int rows = shape_elpa_integer(object, "mpi_comm_rows"),
              cols = shape_elpa_integer(object, "mpi_comm_cols");
    if (rows == cols)
        return grid;
    lines[0] = MPI_Comm_f2c(rows);
    lines[1] = MPI_Comm_f2c(cols);
    const bool known = PMPI_Comm_size(lines[0], &grid.rows) == MPI_SUCCESS &&
                       PMPI_Comm_rank(lines[0], &grid.row) == MPI_SUCCESS &&
                       PMPI_Comm_size(lines[1], &grid.cols) == MPI_SUCCESS &&
                       PMPI_Comm_rank(lines[1], &grid.col) == MPI_SUCCESS;
    return known ? grid : (GridPosition){};
}

/* In column order, the ranks of one column lie closer together than those of one row. */
static char elpa_order(GridPosition grid, const MPI_Comm lines[2]) {
    int64_t column[MADE_ITEMS] = {}, row[MADE_ITEMS] = {};
    if (grid.rows < 2 || grid.cols < 2)
        return 'R';
    shape_members(lines[0], column);
    shape_members(lines[1], row);
    return column[MADE_SECOND] - column[MADE_FIRST] < row[MADE_SECOND] - row[MADE_FIRST] ? 'C' : 'R';
}

int shape_elpa_setting(const Frame *frame, const char *name) {
    void *object = shape_elpa_object(frame);
    MPI_Comm lines[2];
    if (streq(name, "precision"))
        return toupper(frame->symbol->precision);
    if (!in_word_list("order nprow npcol", name))
        return shape_elpa_integer(object, name);
    const GridPosition grid = shape_elpa_grid(object, lines);
    if (streq(name, "order"))
        return elpa_order(grid, lines);
    return streq(name, "nprow") ? grid.rows : grid.cols;
}

void shape_elpa_members(const Frame *frame, int64_t made[MADE_ITEMS]) {
    MPI_Comm lines[2];
    void *object = shape_elpa_object(frame);
    if (shape_elpa_grid(object, lines).rows == 0)
        return;
    MPI_Comm parent = MPI_Comm_f2c(shape_elpa_integer(object, "mpi_comm_parent"));
    shape_members(parent, made);
    made[MADE_PARENT] = handle_number(HANDLE_COMM, (uintptr_t)parent);
}
