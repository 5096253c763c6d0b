#include "kernels/input/xyz.h"

#include "diag/probe/phase.h"
#include "kernels/failure.h"
#include "kernels/input/xyz_header.h"
#include "kernels/random.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* In angstrom. The shortest bond there is, in H2, is 0.74. */
static const double CLOSEST = 0.3, FARTHEST = 1e6;

static const int atomic_numbers[FILLER] = {
    [HYDROGEN] = 1, [CARBON] = 6, [NITROGEN] = 7, [OXYGEN] = 8, [SILICON] = 14};

/* An atom's line. Which three numbers are its position may depend on all the other lines. */
typedef struct {
    int64_t line;
    int element, count;
    double numbers[4];
} Row;

/* A symbol in any case, with or without a number after it (C12), or an atomic number. */
static int find_element(const char *word) {
    int64_t number;
    const bool numeric = lines_integer(word, &number);
    for (int e = 0; e < FILLER; e++) {
        const size_t length = strlen(elements[e].symbol);
        if (numeric ? number == atomic_numbers[e]
                    : strncasecmp(word, elements[e].symbol, length) == 0 &&
                          word[length + strspn(word + length, "0123456789")] == '\0')
            return e;
    }
    return -1;
}

static int refuse_cut_off(const Lines *lines, int coordinates) {
    return lines_fail(lines, "the atom has %d of its 3 coordinates: is the file cut off?", coordinates);
}

static int read_row(Lines *lines, const XyzHeader *header, Row *row) {
    char *cursor = lines->line;
    int column = 0;
    row->line = lines->number;
    for (const char *word; (word = lines_word(&cursor)); column++) {
        if (column == header->element_column && (row->element = find_element(word)) < 0)
            return lines_fail(lines, "unknown element '%.40s': the model has H, C, N, O and Si", word);
        if (column != header->position_column + row->count || row->count == 4)
            continue;
        if (lines_real(word, &row->numbers[row->count]) && fabs(row->numbers[row->count]) <= FARTHEST)
            row->count++;
        else if (row->count < 3)
            return lines_fail(lines,
                              "'%.40s' is not a coordinate: expected a number within %g, with a decimal point",
                              word, FARTHEST);
    }
    if (header->columns && column != header->columns)
        return lines_fail(lines, "the atom has %d columns, and Properties announces %d", column,
                          header->columns);
    return row->count < 3 && refuse_cut_off(lines, row->count);
}

static int read_rows(Lines *lines, const XyzHeader *header, Row *rows) {
    for (int i = 0; i < header->count; i++) {
        if (!lines_next_filled(lines))
            return lines_fail(
                lines, "the file is cut off after %d of %d atoms (the line after the count is a comment)", i,
                header->count);
        TRY(read_row(lines, header, &rows[i]));
    }
    if (lines_next_filled(lines))
        return lines_fail(lines, "more follows the %d atoms that the count announces: keep one whole frame",
                          header->count);
    return failure.id[0] != '\0';
}

/* Sets how many numbers come before x where the file does not say. GAMESS puts the nuclear charge there. Other
 * whole numbers might be labels or coordinates. */
static int find_position(const Lines *lines, const XyzHeader *header, const Row *rows, int *skipped) {
    bool spare_column = false, nuclear = true, whole = true, zero = true;
    for (const Row *row = rows; row < rows + header->count; row++) {
        const double first = row->numbers[0];
        spare_column |= row->count == 4 && !header->columns;
        nuclear &= first == atomic_numbers[row->element];
        whole &= first >= 0 && first == floor(first);
        zero &= first == 0;
    }
    *skipped = spare_column && nuclear;
    if (!spare_column || nuclear || !whole || zero)
        return 0;
    return lines_fail(
        LINES_AT(lines, rows->line),
        "the column after the element holds whole numbers, and more than three numbers follow: to "
        "say which are x y z, put Properties=species:S:1:id:I:1:pos:R:3 or the like on the comment line");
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

static int place_atoms(const Lines *lines, const XyzHeader *header, const Row *rows, Atom *atoms,
                       Cells *cells) {
    int skipped;
    TRY(find_position(lines, header, rows, &skipped));
    for (int i = 0; i < header->count; i++) {
        const Lines *there = LINES_AT(lines, rows[i].line);
        TRY(rows[i].count - skipped < 3 && refuse_cut_off(there, rows[i].count - skipped));
        atoms[i].element = rows[i].element;
        for (int d = 0; d < 3; d++)
            atoms[i].position[d] = rows[i].numbers[skipped + d] / header->bohr;
        TRY(place_atom(there, atoms, i, cells));
    }
    return 0;
}

static int refuse_unfit_electrons(const Lines *comment, const XyzHeader *header, const Geometry *geometry) {
    const BasisSize size = geometry_size(geometry);
    if (size.electrons < 1 || size.electrons > 2 * size.orbitals)
        return lines_fail(comment, "the charge %d leaves %lld valence electrons, and the model takes 1 to %lld",
                          header->charge, (long long)size.electrons, 2 * (long long)size.orbitals);
    if (header->fewest_unpaired > size.electrons % 2)
        return lines_fail(comment,
                          "the comment's multiplicity or spin needs unpaired electrons, and the model has only "
                          "the lowest spin, multiplicity %d here: remove it to run that state",
                          (int)(size.electrons % 2) + 1);
    return 0;
}

static int read_frame(Lines *lines, Geometry *geometry) {
    XyzHeader header;
    TRY(xyz_read_header(lines, &header));
    const int64_t count = header.count;
    *geometry = (Geometry){own_array(count, sizeof(Atom)), header.count, header.charge};
    Row *rows = own_array(count, sizeof *rows);
    Cells cells = {own_array(4 * count, sizeof(int)), own_array(count, sizeof(int)), 4 * (uint64_t)count};
    const int status = read_rows(lines, &header, rows) ||
                       place_atoms(lines, &header, rows, geometry->atoms, &cells) ||
                       refuse_unfit_electrons(LINES_AT(lines, header.comment_line), &header, geometry);
    own_free(cells.earlier);
    own_free(cells.newest);
    own_free(rows);
    return status;
}

int xyz_read(const char *path, Geometry *geometry) {
    Lines lines;
    *geometry = (Geometry){nullptr, 0};
    const int status = lines_open(&lines, path) || read_frame(&lines, geometry);
    lines_close(&lines);
    if (status) {
        own_free(geometry->atoms);
        *geometry = (Geometry){nullptr, 0};
    }
    return status;
}
