/* Datatypes, operators and counts. */
#include "app/search/check/draw.h"
#include "diag/calls/names.h"
#include "kernels/replay/elements.h"

#define C_INTEGERS                                                                                             \
    "MPI_INT MPI_LONG MPI_SHORT MPI_UNSIGNED_SHORT MPI_UNSIGNED MPI_UNSIGNED_LONG MPI_LONG_LONG "              \
    "MPI_UNSIGNED_LONG_LONG "                                                                                  \
    "MPI_SIGNED_CHAR MPI_UNSIGNED_CHAR MPI_INT8_T MPI_INT16_T MPI_INT32_T MPI_INT64_T MPI_UINT8_T "            \
    "MPI_UINT16_T MPI_UINT32_T MPI_UINT64_T"
#define INTEGERS C_INTEGERS " MPI_INTEGER MPI_AINT MPI_OFFSET MPI_COUNT"
#define REALS "MPI_FLOAT MPI_DOUBLE MPI_REAL MPI_DOUBLE_PRECISION"

/* As in the standard's section on predefined reduction operations, without the types that a library may lack.
 */
static const struct {
    const char *ops, *types;
} operations[] = {{"MPI_SUM MPI_PROD",
                   REALS " MPI_C_FLOAT_COMPLEX MPI_C_DOUBLE_COMPLEX MPI_COMPLEX MPI_DOUBLE_COMPLEX " INTEGERS},
                  {"MPI_MAX MPI_MIN", REALS " " INTEGERS},
                  {"MPI_LAND MPI_LOR MPI_LXOR", C_INTEGERS " MPI_C_BOOL"},
                  {"MPI_BAND MPI_BOR MPI_BXOR", INTEGERS " MPI_BYTE"},
                  {"MPI_MAXLOC MPI_MINLOC", "MPI_FLOAT_INT MPI_DOUBLE_INT MPI_LONG_INT MPI_2INT MPI_SHORT_INT "
                                            "MPI_2INTEGER MPI_2REAL MPI_2DOUBLE_PRECISION"}};
enum { OPERATION_GROUPS = sizeof operations / sizeof *operations };

int64_t operation_count(void) {
    int64_t count = 0;
    for (int i = 0; i < OPERATION_GROUPS; i++)
        count += word_count(operations[i].ops) * word_count(operations[i].types);
    return count;
}

static void choose_operation(Draw *draw, int64_t number) {
    for (int i = 0; i < OPERATION_GROUPS && number >= 0; i++) {
        const int64_t ops = word_count(operations[i].ops);
        draw->made.op = word_at(operations[i].ops, number);
        draw->made.type = word_at(operations[i].types, number / ops);
        number -= ops * word_count(operations[i].types);
    }
}

/* Programs mostly add. */
void draw_operation(Draw *draw) {
    choose_operation(draw, draw_below(draw, operation_count()));
    if (draw_one_in(draw, 2)) {
        draw->made.op = phrase_of("MPI_SUM");
        draw->made.type = draw_word(draw, "MPI_DOUBLE MPI_INT MPI_DOUBLE_COMPLEX MPI_FLOAT");
    }
}

/* Vector units take over at some length, and leave a rest. */
void draw_operator_case(Draw *draw) {
    choose_operation(draw, draw->index);
    draw->made.routine = phrase_of("MPI_Allreduce");
    const int64_t counts[] = {3 + draw_below(draw, 5), 257 + draw_below(draw, 600)};
    for (int i = 0; i < 2; i++)
        draw_line(draw, "MPI_Allreduce count=%lld datatype=%s op=%s comm=world", (long long)counts[i],
                  draw->made.type.s, draw->made.op.s);
}

int64_t type_bytes(const char *type) {
    return element_bytes(element_of(-names_find(&handle_names[HANDLE_TYPE].predefined, type)));
}

Phrase draw_number_type(Draw *draw) {
    return draw_word(draw, "MPI_DOUBLE MPI_DOUBLE MPI_INT MPI_BYTE MPI_SHORT MPI_FLOAT MPI_C_DOUBLE_COMPLEX");
}

/* Gaps, blocks out of order, and a start after the origin are where libraries go wrong. */
Shape draw_shape(Draw *draw, const char *name, const char *type, bool derived) {
    if (!derived)
        return (Shape){phrase_of("%s", type), 1, 1};
    const long long n = 2 + draw_below(draw, 3), bytes = type_bytes(type);
    Shape shape = {phrase_of("%s", name), n, n, true};
    switch (draw_below(draw, 8)) {
    case 0:
        draw_line(draw, "%s = MPI_Type_contiguous count=%lld oldtype=%s", name, n, type);
        break;
    case 1:
        draw_line(draw, "%s = MPI_Type_vector count=%lld blocklength=1 stride=2 oldtype=%s", name, n, type);
        shape.extent = 2 * n - 1;
        break;
    case 2:
        draw_line(draw, "%s = MPI_Type_indexed count=2 blocklengths=%lld,1 displacements=2,0 oldtype=%s", name,
                  n - 1, type);
        shape.extent = n + 1;
        break;
    case 3:
        draw_line(draw,
                  "%s = MPI_Type_create_subarray ndims=1 sizes=%lld subsizes=%lld starts=1 order=MPI_ORDER_C "
                  "oldtype=%s",
                  name, n + 2, n, type);
        shape.extent = n + 2;
        break;
    case 4:
        draw_line(draw,
                  "%s = MPI_Type_create_struct count=2 blocklengths=%lld,1 displacements=0,%lld types=%s,%s",
                  name, n - 1, (n + 1) * bytes, type, type);
        shape.extent = n + 2;
        break;
    case 5:
        draw_line(draw, "%s = MPI_Type_create_resized oldtype=%s lb=0 extent=%lld", name, type, 2 * bytes);
        shape = (Shape){shape.name, 1, 2, true};
        break;
    default:
        draw_line(draw, "%s = MPI_Type_indexed count=1 blocklengths=%lld displacements=%lld oldtype=%s", name,
                  n, 1 + (long long)draw_below(draw, SHAPE_FARTHEST_START), type);
    }
    draw_line(draw, "MPI_Type_commit datatype=%s", name);
    return shape;
}

void draw_shape_end(Draw *draw, const Shape *shape) {
    if (shape->derived)
        draw_line(draw, "MPI_Type_free datatype=%s", shape->name.s);
}

/* Libraries change their protocol or algorithm at powers of two, and at a few sizes between. */
int64_t draw_count(Draw *draw, int64_t item_bytes) {
    const int64_t kind = draw_below(draw, 16);
    if (kind < 8)
        return kind == 0 ? 0 : 1 + draw_below(draw, kind < 4 ? 4 : 40);
    int64_t bytes = INT64_C(64) << draw_below(draw, kind < 15 ? 10 : 15);
    if (draw_one_in(draw, 4))
        bytes += bytes / 2;
    return bytes / item_bytes + (bytes >= item_bytes ? draw_below(draw, 3) - 1 : 1);
}
