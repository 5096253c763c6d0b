#include "kernels/input/xyz_header.h"

#include "kernels/failure.h"
#include "kernels/model/elements.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

#define BLANKS " \t\f\v"

/* What a comment gives for a key. */
typedef struct {
    bool mentioned; /* as a word of its own */
    bool assigned;  /* with = or : after it */
    char value[2048];
} CommentEntry;

static bool is_one_of(const char *word, const char *const *names) {
    while (*names && strcasecmp(word, *names) != 0)
        names++;
    return *names != nullptr;
}
#define NAMES(...) ((const char *const[]){__VA_ARGS__, nullptr})

static bool is_name_character(char c) {
    return isalnum((unsigned char)c) || c == '_';
}

static void copy_value(const char *text, CommentEntry *entry) {
    static const char opening[] = "\"'{[", closing[] = "\"'}]";
    const char *quote = *text ? strchr(opening, *text) : nullptr;
    const size_t length =
        quote ? strcspn(++text, (char[]){closing[quote - opening], '\0'}) : strcspn(text, BLANKS ",;)|");
    snprintf(entry->value, sizeof entry->value, "%.*s", (int)length, text);
}

/* The first of the names that is assigned, or else the first that is mentioned. `key=value`, `key: value` and
 * `key value` are all in use. The names of the columns after Properties= are no keys. */
static CommentEntry find_entry(const char *comment, const char *const *names) {
    CommentEntry entry = {.mentioned = false};
    for (const char *at = comment; *at && !entry.assigned;) {
        const char *end = at;
        while (is_name_character(*end))
            end++;
        char word[32];
        snprintf(word, sizeof word, "%.*s", (int)(end - at), at);
        const char *after = end + strspn(end, BLANKS);
        const bool assigned = *after == '=' || *after == ':';
        if (assigned)
            after += 1 + strspn(after + 1, BLANKS);
        if (is_one_of(word, names) && (assigned || !entry.mentioned)) {
            entry.mentioned = true;
            entry.assigned = assigned;
            copy_value(after, &entry);
        }
        if (assigned && strcasecmp(word, "Properties") == 0)
            end = after + strcspn(after, BLANKS);
        at = end > at ? end : at + 1;
    }
    return entry;
}

/* Extended XYZ takes a cell without pbc to be periodic. i-PI writes CELL(abcABC): or CELL{H}:. */
static int refuse_periodic(const Lines *lines) {
    const CommentEntry pbc = find_entry(lines->line, NAMES("pbc")),
                       cell = find_entry(lines->line, NAMES("Lattice", "cell"));
    const bool has_cell = cell.assigned || strcasestr(lines->line, "CELL(") || strcasestr(lines->line, "CELL{");
    if (pbc.assigned ? !strpbrk(pbc.value, "Tt1") : !has_cell)
        return 0;
    return lines_fail(
        lines,
        "the comment describes a periodic cell, and the model has no periodic cells. To run these "
        "atoms as a cluster, put pbc=\"F F F\" on this line%s",
        pbc.assigned ? " in place of its pbc" : ", or remove its Lattice or cell");
}

/* A bohr in the named unit; 0 if it names no unit. */
static double bohr_in(const char *unit) {
    if (is_one_of(unit, NAMES("bohr", "bohrs", "au", "a.u.", "a0", "atomic", "atomic_unit")))
        return 1;
    return is_one_of(unit, NAMES("a", "aa", "\303\205")) || strncasecmp(unit, "ang", 3) == 0 ? BOHR_IN_ANGSTROM
                                                                                             : 0;
}

static int read_unit(const Lines *lines, XyzHeader *header) {
    const CommentEntry unit = find_entry(lines->line, NAMES("units", "unit", "length_unit", "length_units"));
    if (unit.assigned && bohr_in(unit.value) == 0)
        return lines_fail(lines, "the unit of length is '%.40s': expected angstrom or bohr", unit.value);
    if (unit.assigned && header->bohr > 0 && header->bohr != bohr_in(unit.value))
        return lines_fail(lines, "the unit of length is '%.40s' here, and another after the number of atoms",
                          unit.value);
    if (unit.assigned)
        header->bohr = bohr_in(unit.value);
    if (header->bohr > 0)
        return 0;
    if (find_entry(lines->line, NAMES("bohr", "bohrs", "atomic_unit")).mentioned ||
        strcasestr(lines->line, "atomic units"))
        return lines_fail(lines,
                          "the comment speaks of bohr or atomic units, so the unit of the coordinates is in "
                          "doubt: add units=bohr or units=angstrom to this line");
    header->bohr = BOHR_IN_ANGSTROM;
    return 0;
}

/* Leaves `number` as it is if the comment does not give one. */
static int read_whole_number(const Lines *lines, const char *const *names, int *number) {
    const CommentEntry entry = find_entry(lines->line, names);
    double value;
    const bool numeric = entry.mentioned && lines_real(entry.value, &value);
    if (numeric && value == floor(value) && fabs(value) <= XYZ_MOST_ATOMS)
        *number = (int)value;
    else if (entry.assigned)
        return lines_fail(lines, "the %s is '%.40s': expected a whole number", names[0], entry.value);
    return 0;
}

/* Some programs write the charge and multiplicity as the whole comment, and others two counters. */
static int refuse_bare_pair(const Lines *lines) {
    char copy[32], *cursor = copy;
    int64_t charge, multiplicity;
    const bool pair = snprintf(copy, sizeof copy, "%s", lines->line) < (int)sizeof copy &&
                      lines_integer(lines_word(&cursor), &charge) &&
                      lines_integer(lines_word(&cursor), &multiplicity) && !lines_word(&cursor);
    if (!pair || charge < -9 || charge > 9 || multiplicity < 1 || multiplicity > 9 ||
        (charge == 0 && multiplicity <= 2))
        return 0;
    return lines_fail(lines,
                      "the comment may be a charge and a multiplicity: write charge=%d multiplicity=%d, or "
                      "change it if it is not",
                      (int)charge, (int)multiplicity);
}

/* `spin` is the multiplicity to some programs, and the unpaired electrons to others. */
static int read_electrons(const Lines *lines, XyzHeader *header) {
    int multiplicity = 1;
    TRY(refuse_bare_pair(lines));
    TRY(read_whole_number(lines, NAMES("charge", "total_charge", "net_charge", "chrg"), &header->charge));
    TRY(read_whole_number(lines, NAMES("multiplicity", "mult", "spin_multiplicity", "spin"), &multiplicity));
    header->fewest_unpaired = multiplicity - 1;
    return read_whole_number(lines, NAMES("uhf", "unpaired"), &header->fewest_unpaired);
}

/* Properties=name:type:columns:name:type:columns... */
static int read_properties(const Lines *lines, XyzHeader *header) {
    CommentEntry entry = find_entry(lines->line, NAMES("Properties"));
    if (!entry.assigned)
        return 0;
    header->element_column = header->position_column = -1;
    for (char *rest = entry.value; rest;) {
        const char *name = strsep(&rest, ":"), *type = strsep(&rest, ":");
        int64_t width;
        if (!type || !lines_integer(strsep(&rest, ":"), &width) || width < 1 || width > LINE_LIMIT)
            return lines_fail(
                lines, "in Properties, '%.40s' lacks its type or number of columns, as in pos:R:3", name);
        if (is_one_of(name, NAMES("species")) ||
            (is_one_of(name, NAMES("element", "symbols", "Z", "numbers")) && header->element_column < 0))
            header->element_column = header->columns;
        if (is_one_of(name, NAMES("pos", "positions")) && width == 3)
            header->position_column = header->columns;
        header->columns += (int)width;
    }
    if (header->element_column < 0 || header->position_column < 0)
        return lines_fail(lines, "Properties must name the columns species:S:1 (or Z:I:1) and pos:R:3");
    return 0;
}

int xyz_read_header(Lines *lines, XyzHeader *header) {
    int64_t count;
    if (!lines_next_filled(lines))
        return lines_fail(lines, "the file is empty");
    char *cursor = lines->line;
    const char *word = lines_word(&cursor);
    if (!lines_integer(word, &count) || count < 1 || count > XYZ_MOST_ATOMS)
        return lines_fail(lines, "expected the number of atoms, from 1 to %d, and got '%.40s'", XYZ_MOST_ATOMS,
                          word);
    word = lines_word(&cursor);
    *header = (XyzHeader){.count = (int)count, .bohr = word ? bohr_in(word) : 0, .position_column = 1};
    if (!lines_next(lines))
        return lines_fail(lines, "the file is cut off after the number of atoms");
    header->comment_line = lines->number;
    return refuse_periodic(lines) || read_unit(lines, header) || read_electrons(lines, header) ||
           read_properties(lines, header);
}
