/* The making of a check's cases. Each is a pure function of the seed, its area, its ranks and its number, and
 * holds only calls that their standard or manual allows. */
#ifndef MINISCF_DRAW_H
#define MINISCF_DRAW_H

#include "diag/base/pairs.h"

typedef struct {
    Text calls;      /* lines of a list, which free all that they make */
    Pairs keys;      /* or the deck of one of miniscf's workloads */
    Phrase routine;  /* that it is about */
    Phrase op, type; /* of a reduction with one of MPI's operators, or "" */
} CheckCase;

typedef struct {
    uint64_t dice;
    int64_t ranks, index;
    bool forced; /* an algorithm is, which need not keep the order of an operator that does not commute */
    CheckCase made;
} Draw;

int64_t draw_below(Draw *draw, int64_t limit);
static inline bool draw_one_in(Draw *draw, int64_t times) {
    return draw_below(draw, times) == 0;
}
char draw_letter(Draw *draw, const char *letters);

/* Of words with spaces between them: one at random, or that at this place, counted round and round. */
Phrase draw_word(Draw *draw, const char *words);
Phrase word_at(const char *words, int64_t place);
int64_t word_count(const char *words);

void draw_line(Draw *draw, const char *format, ...) __attribute__((format(printf, 2, 3)));
void draw_free(Draw *draw);

/* draw_types.c. A shape is a datatype that holds a few numbers of one predefined type. */
typedef struct {
    Phrase name;
    int64_t numbers, extent; /* in an item, and from one to the next */
    bool derived;
} Shape;
enum { SHAPE_FARTHEST_START = 6 }; /* the greatest lower bound of a shape, in numbers */
enum { SHAPE_UNIT = 12 };          /* numbers that fill whole items of any shape */
int64_t type_bytes(const char *type);
Phrase draw_number_type(Draw *draw);
Shape draw_shape(Draw *draw, const char *name, const char *type, bool derived);
void draw_shape_end(Draw *draw, const Shape *shape);
int64_t draw_count(Draw *draw, int64_t item_bytes);
void draw_operation(Draw *draw); /* sets op and type */
int64_t operation_count(void);

typedef void Drawer(Draw *draw);
Drawer draw_operator_case, draw_collective, draw_message, draw_leak, draw_product, draw_solve, draw_eigensolve,
    draw_elpa, draw_spectrum;
extern const int64_t collective_forms, leak_cases;

#endif
