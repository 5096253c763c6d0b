#include "diag/calls/routine.h"

#include "diag/base/text.h"
#include "diag/calls/table/seen.h"

static const Routine *find_row(const Routine *row, const char *name, Signature *signature) {
    for (; row->names; row++) {
        signature->nonblocking = row->nonblocking && in_word_list(row->nonblocking, name);
        signature->persistent = row->persistent && in_word_list(row->persistent, name);
        if (signature->nonblocking || signature->persistent || in_word_list(row->names, name))
            return row;
    }
    return nullptr;
}

/* pdsyevd, dgsum2d */
static char precision_of(const char *name) {
    if (name[0] == 'p')
        return name[1];
    if (strstr(name, "2d"))
        return name[0];
    return '\0';
}

void signature_of(const char *name, Signature *signature) {
    *signature = (Signature){.is_mpi = starts_with(name, "MPI_"),
                             .is_elpa = starts_with(name, "elpa_"),
                             .precision = precision_of(name)};
    const Routine *row = find_row(signature->is_mpi ? mpi_routines : library_routines, name, signature);
    if (!row) {
        signature->role = seen_matches(local_routines, name) ? ROLE_LOCAL : ROLE_OTHER;
        return;
    }
    signature->routine = row;
    signature->role = row->role;
    const bool takes_request = signature->nonblocking || signature->persistent;
    const bool is_complex = signature->precision == 'c' || signature->precision == 'z';
    const int absent = (is_complex ? ONLY_REAL : ONLY_COMPLEX) | (takes_request ? ONLY_BLOCKING : 0);
    int word = 0;
    for (const Argument *argument = row->arguments; argument->kind != ARG_END; argument++) {
        if (argument->only & absent)
            continue;
        signature->words[signature->count] = (uint8_t)word;
        signature->arguments[signature->count++] = *argument;
        if (!(argument->only & IN_OBJECT))
            word += argument->kind == ARG_MATRIX ? 4 : 1;
    }
    if (takes_request) {
        signature->words[signature->count] = (uint8_t)word;
        signature->arguments[signature->count++] = (Argument){"request", ARG_NEW_HANDLE, HANDLE_REQUEST};
    }
}

/* A dynamic window is addressed by where its memory happens to lie. */
bool routine_is_replayed(const char *name) {
    Signature signature;
    signature_of(name, &signature);
#ifndef MINISCF_ELPA
    if (signature.is_elpa)
        return false;
#endif
    return signature.routine && !in_word_list("MPI_Abort MPI_Win_create_dynamic", name);
}

int signature_find(const Signature *signature, const char *name) {
    for (int i = 0; i < signature->count; i++)
        if (streq(signature->arguments[i].name, name))
            return i;
    return -1;
}

int signature_find_kind(const Signature *signature, ArgumentKind kind) {
    for (int i = 0; i < signature->count; i++)
        if (signature->arguments[i].kind == kind)
            return i;
    return -1;
}

/* 602 is the second entry of the sixth argument, a descriptor. */
int signature_numbered(const Signature *signature, int64_t number) {
    const int64_t word = (number > 100 ? number / 100 : number) - 1;
    for (int i = 0; i < signature->count; i++)
        if (word >= signature->words[i] &&
            word < signature->words[i] + (signature->arguments[i].kind == ARG_MATRIX ? 4 : 1))
            return i;
    return -1;
}

const char *routine_current_name(const char *name) {
    static const char *const renamed[][2] = {{"MPI_Type_hvector", "MPI_Type_create_hvector"},
                                             {"MPI_Type_hindexed", "MPI_Type_create_hindexed"},
                                             {"MPI_Type_struct", "MPI_Type_create_struct"}};
    for (size_t i = 0; i < sizeof renamed / sizeof *renamed; i++)
        if (streq(name, renamed[i][0]))
            return renamed[i][1];
    return name;
}
