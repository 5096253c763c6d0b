/* What the generated wrappers are made of. Every argument of these libraries is a pointer or an integer, so a
 * wrapper passes on a fixed number of machine words, and the routine ignores those beyond its own. */
#ifndef MINISCF_WRAPPER_H
#define MINISCF_WRAPPER_H

#include <stdint.h>

typedef void *Word;

/* MPI's routines take few words. pzhegvx takes 39, with the hidden lengths of its letters, and elpa_set_double
 * a floating-point number too. A real shape is a wide one that returns such a number. */
enum { NARROW_WORDS = 16, WIDE_WORDS = 40 };
typedef enum { SHAPE_NARROW, SHAPE_WIDE, SHAPE_REAL } Shape;

typedef enum {
    BY_VALUE,
    BY_REFERENCE,
    FORTRAN_MPI,     /* which calls the C function, where its arguments are read */
    GFORTRAN_OBJECT, /* by reference, with the object behind a descriptor */
    UNREADABLE
} Convention;

/* A routine, under all its spellings. */
typedef struct {
    const char *name;
    struct Tracked *tracked; /* from its first call on */
} Function;

typedef struct {
    const char *name;
    Function *function;
    uint8_t shape, convention;
    char precision; /* of ELPA's */
    bool aborts;
    void *target;
} Symbol;

#define INTERPOSER __attribute__((visibility("default")))
#define INTERNAL __attribute__((visibility("hidden")))
#define FAST_THREAD_LOCAL thread_local __attribute__((tls_model("initial-exec")))

#define NARROW_PARAMETERS                                                                                      \
    Word w0, Word w1, Word w2, Word w3, Word w4, Word w5, Word w6, Word w7, Word w8, Word w9, Word w10,        \
        Word w11, Word w12, Word w13, Word w14, Word w15
#define NARROW_ARGUMENTS w0, w1, w2, w3, w4, w5, w6, w7, w8, w9, w10, w11, w12, w13, w14, w15
#define WIDE_PARAMETERS                                                                                        \
    NARROW_PARAMETERS, Word w16, Word w17, Word w18, Word w19, Word w20, Word w21, Word w22, Word w23,         \
        Word w24, Word w25, Word w26, Word w27, Word w28, Word w29, Word w30, Word w31, Word w32, Word w33,    \
        Word w34, Word w35, Word w36, Word w37, Word w38, Word w39
#define WIDE_ARGUMENTS                                                                                         \
    NARROW_ARGUMENTS, w16, w17, w18, w19, w20, w21, w22, w23, w24, w25, w26, w27, w28, w29, w30, w31, w32,     \
        w33, w34, w35, w36, w37, w38, w39

/* The same words from an array `w`. */
#define NARROW_ITEMS                                                                                           \
    w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11], w[12], w[13], w[14], w[15]
#define WIDE_ITEMS                                                                                             \
    NARROW_ITEMS, w[16], w[17], w[18], w[19], w[20], w[21], w[22], w[23], w[24], w[25], w[26], w[27], w[28],   \
        w[29], w[30], w[31], w[32], w[33], w[34], w[35], w[36], w[37], w[38], w[39]

/* A wrapper only says which symbol was called, so that it compiles to a store and a jump. */
extern INTERNAL FAST_THREAD_LOCAL Symbol *called_symbol;
INTERNAL intptr_t interpose_narrow(NARROW_PARAMETERS);
INTERNAL intptr_t interpose_wide(WIDE_PARAMETERS, double real);
INTERNAL double interpose_real(WIDE_PARAMETERS, double real);

// NOLINTBEGIN(bugprone-macro-parentheses): parameter lists cannot take more parentheses
#define WRAP(result, wrapper, name, number, parameters, call)                                                  \
    INTERPOSER result wrapper parameters __asm__(name);                                                        \
    result wrapper parameters {                                                                                \
        called_symbol = &symbols[number];                                                                      \
        return call;                                                                                           \
    }
// NOLINTEND(bugprone-macro-parentheses)
#define WRAP_NARROW(...) WRAP(intptr_t, __VA_ARGS__, (NARROW_PARAMETERS), interpose_narrow(NARROW_ARGUMENTS))
#define WRAP_WIDE(...)                                                                                         \
    WRAP(intptr_t, __VA_ARGS__, (WIDE_PARAMETERS, double real), interpose_wide(WIDE_ARGUMENTS, real))
#define WRAP_REAL(...)                                                                                         \
    WRAP(double, __VA_ARGS__, (WIDE_PARAMETERS, double real), interpose_real(WIDE_ARGUMENTS, real))

#endif
