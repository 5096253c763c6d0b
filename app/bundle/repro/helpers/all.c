/* The helpers are pasted into reproducers, and must be C11. This file has the compiler and the linters read
 * them. */
#include <complex.h>
#include <malloc.h>
#include <math.h>
#include <mpi.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

// clang-format off
#include "start.h"
#include "death.h"
#include "error.h"
#include "memory.h"
#include "timing.h"
#include "peak.h"
#include "place.h"
#include "message.h"
#include "operator.h"
#include "idle_operator.h"
#include "attach.h"
#include "blacs.h"
typedef double Number, Real;
#define IS_COMPLEX 0
#include "matrix.h"
#include "saved.h"
#include "entry.h"
#include "eigenpairs.h"
#include "vectors.h"
#include "pivots.h"
#include "singular.h"
#ifdef MINISCF_ELPA
#include <elpa/elpa.h>
#include "elpa.h"
#endif
// clang-format on
