/* Pulay mixing of a vector that every rank holds whole. */
#ifndef MINISCF_MIXER_H
#define MINISCF_MIXER_H

#include <stdint.h>

typedef struct {
    int64_t length, seen;
    double *inputs, *residuals, *basis; /* the history, and room to orthogonalise it */
} Mixer;

Mixer mixer_create(int64_t length);
void mixer_free(Mixer *mixer);

/* Replaces `input` with the next guess, given the `output` that it led to. Does not communicate. */
void mixer_next(Mixer *mixer, double *input, const double *output);

#endif
