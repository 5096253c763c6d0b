/* For each workload: the defaults that depend on other keys or on input files, and the combinations that make
 * no sense. Each adds the case in words to `title`, and may read a geometry. */
#ifndef MINISCF_COMPLETE_H
#define MINISCF_COMPLETE_H

#include "app/deck/deck.h"
#include "diag/base/text.h"
#include "kernels/model/elements.h"

typedef int Completer(Deck *deck, Geometry *geometry, Text *title);
Completer complete_scf, complete_eigen, complete_linear, complete_halo, complete_collective, complete_setup;

#endif
