#include "kernels/input/xyz.h"

#include "diag/probe/phase.h"
#include "kernels/failure.h"
#include "kernels/input/lines.h"
#include "kernels/random.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* In angstrom. The shortest bond there is, in H2, is 0.74. */
static const double CLOSEST = 0.3, FARTHEST = 1e6;

/* A symbol in any case, with or without a number after it (C12), or an atomic number. */
static int64_t find_element(const char *word) {
    static const char *const numbers[FILLER] = {
        [HYDROGEN] = "1", [CARBON] = "6", [NITROGEN] = "7", [OXYGEN] = "8", [SILICON] = "14"};
    for (int e = 0; e < FILLER; e++) {
        const size_t length = strlen(elements[e].symbol);
        if (strcmp(word, numbers[e]) == 0 || (strncasecmp(word, elements[e].symbol, length) == 0 &&
                                              word[length + strspn(word + length, "0123456789")] == '\0'))
            return e;
    }
    return -1;
}

static bool next_filled_line(Lines *lines) {
    while (lines_next(lines))
        if (*lines_trim(lines->line))
            return true;
    return false;
}

static int read_atom(Lines *lines, Atom *atom) {
    char *cursor = lines->line;
    const char *symbol = lines_word(&cursor);
    atom->element = find_element(symbol);
    if (atom->element < 0)
        return lines_fail(lines, "unknown element '%.40s': the model has H, C, N, O and Si", symbol);
    for (int d = 0; d < 3; d++) {
        const char *word = lines_word(&cursor);
        double value;
        if (!word)
            return lines_fail(lines, "the atom has %d of its 3 coordinates: is the file cut off?", d);
        if (!lines_real(word, &value) || fabs(value) > FARTHEST)
            return lines_fail(lines,
                              "'%.40s' is not a coordinate: expected angstrom within %g, with a decimal point",
                              word, FARTHEST);
        atom->position[d] = value / BOHR_IN_ANGSTROM;
    }
    return 0;
}

static uint64_t cell_hash(const Atom *atom, int neighbour) {
    uint64_t hash = 0;
    for (int d = 0; d < 3; d++, neighbour /= 3)
        hash = random_mix(hash + (uint64_t)((int64_t)floor(atom->position[d] * BOHR_IN_ANGSTROM / CLOSEST) +
                                            neighbour % 3 - 1));
    return hash;
}

/* Atoms so far, chained by the small cell that they are in, so that finding a close pair takes linear time. */
typedef struct {
    int *newest, *earlier; /* atom numbers, from 1 */
    uint64_t size;
} Cells;

static int place_atom(const Lines *lines, const Atom *atoms, int index, Cells *cells) {
    enum { NEIGHBOURS = 27, SAME_CELL = 13 };
    const double *here = atoms[index].position;
    for (int neighbour = 0; neighbour < NEIGHBOURS; neighbour++)
        for (int other = cells->newest[cell_hash(&atoms[index], neighbour) % cells->size]; other;
             other = cells->earlier[other - 1]) {
            const double *there = atoms[other - 1].position;
            const double x = here[0] - there[0], y = here[1] - there[1], z = here[2] - there[2];
            const double distance = sqrt(x * x + y * y + z * z) * BOHR_IN_ANGSTROM;
            if (distance < CLOSEST)
                return lines_fail(lines,
                                  "atoms %d and %d coincide: they are %.3g angstrom apart, and the least is %g",
                                  other, index + 1, distance, CLOSEST);
        }
    int *newest = &cells->newest[cell_hash(&atoms[index], SAME_CELL) % cells->size];
    cells->earlier[index] = *newest;
    *newest = index + 1;
    return 0;
}

static int read_atoms(Lines *lines, Geometry *geometry, Cells *cells) {
    for (int i = 0; i < geometry->count; i++) {
        if (!next_filled_line(lines))
            return lines_fail(
                lines, "the file is cut off after %d of %d atoms (the line after the count is a comment)", i,
                geometry->count);
        TRY(read_atom(lines, &geometry->atoms[i]));
        TRY(place_atom(lines, geometry->atoms, i, cells));
    }
    if (next_filled_line(lines))
        return lines_fail(lines, "more follows the %d atoms that the count announces: keep one whole frame",
                          geometry->count);
    return failure.id[0] != '\0';
}

static int read_frame(Lines *lines, Geometry *geometry) {
    int64_t count;
    if (!next_filled_line(lines))
        return lines_fail(lines, "the file is empty");
    char *cursor = lines->line;
    const char *word = lines_word(&cursor);
    if (!lines_integer(word, &count) || count < 1 || count > XYZ_MOST_ATOMS)
        return lines_fail(lines, "expected the number of atoms, from 1 to %d, and got '%.40s'", XYZ_MOST_ATOMS,
                          word);
    if (!lines_next(lines))
        return lines_fail(lines, "the file is cut off after the number of atoms");
    *geometry = (Geometry){own_array(count, sizeof(Atom)), (int)count};
    Cells cells = {own_array(4 * count, sizeof(int)), own_array(count, sizeof(int)), 4 * (uint64_t)count};
    const int status = read_atoms(lines, geometry, &cells);
    own_free(cells.earlier);
    own_free(cells.newest);
    return status;
}

int xyz_read(const char *path, Geometry *geometry) {
    Lines lines;
    *geometry = (Geometry){NULL, 0};
    const int status = lines_open(&lines, path) || read_frame(&lines, geometry);
    lines_close(&lines);
    if (status) {
        own_free(geometry->atoms);
        *geometry = (Geometry){NULL, 0};
    }
    return status;
}
