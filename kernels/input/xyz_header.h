/* What the two lines at the top of an XYZ file say about the atoms below. The second is a comment, in which
 * extended XYZ and many programs write key=value pairs. */
#ifndef MINISCF_XYZ_HEADER_H
#define MINISCF_XYZ_HEADER_H

#include "kernels/input/lines.h"

enum { XYZ_MOST_ATOMS = 1000000 };

typedef struct {
    int count;
    int64_t comment_line;
    double bohr; /* in the file's unit of length */
    int charge;
    int fewest_unpaired; /* that the comment's multiplicity or spin can mean */
    /* Columns, from 0. Without Properties= their number is not known, and is 0. */
    int element_column, position_column, columns;
} XyzHeader;

/* Reads both lines. Fails with bad input for a periodic cell, and where they are ambiguous. */
int xyz_read_header(Lines *lines, XyzHeader *header);

#endif
