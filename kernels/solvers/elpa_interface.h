#ifndef MINISCF_ELPA_INTERFACE_H
#define MINISCF_ELPA_INTERFACE_H

#include <elpa/elpa.h>

/* The oldest interface with all that miniscf uses. */
enum { ELPA_INTERFACE = 20200417 };

#endif
