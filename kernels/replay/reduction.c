#include "kernels/replay/reduction.h"

#include "diag/probe/phase.h"
#include "kernels/random.h"

bool reduction_is_valid(Operator op, MpiElement element) {
    const NumberKind kind = element.first.kind;
    if (op >= OP_OWN_COMMUTING)
        return true;
    if (element.first.bytes == 0 || element.is_pair != (op == OP_MPI_MAXLOC || op == OP_MPI_MINLOC))
        return false;
    if (op >= OP_MPI_MAX && op <= OP_MPI_PROD)
        return kind != NUMBER_LOGICAL && (op >= OP_MPI_SUM || !element.second.bytes);
    return element.is_pair || (op >= OP_MPI_LAND && op <= OP_MPI_BXOR && kind != NUMBER_REAL);
}

bool reduction_is_checked(const Reduction *reduction) {
    return reduction->op >= OP_OWN_COMMUTING || reduction->element.first.kind != NUMBER_OPAQUE;
}

/* A byte is the map x -> a x + b on four bits, and maps compose in one order only. */
uint8_t reduction_own(Operator op, uint8_t left, uint8_t right) {
    if (op == OP_OWN_COMMUTING)
        return (uint8_t)(left + right);
    const int a = left >> 4 | 1, b = left & 15, c = right >> 4 | 1, d = right & 15;
    return (uint8_t)((a * c & 15) << 4 | ((c * b + d) & 15));
}

/* The bits of a whole number that the type holds exactly, without its sign. */
static int magnitude_bits(Number number) {
    if (number.kind == NUMBER_REAL)
        return number.bytes == 4 ? 24 : 53;
    return 8 * number.bytes - (number.kind == NUMBER_SIGNED);
}

/* Signed values are never 0, whose sign could differ. */
static int64_t in_bits(uint64_t dice, int bits, bool is_unsigned) {
    if (bits <= 0)
        return 0;
    const uint64_t magnitude = dice >> (64 - bits);
    return is_unsigned ? (int64_t)magnitude : (int64_t)(magnitude + !magnitude) * (dice & 1 ? -1 : 1);
}

/* One rank in turn gives the large or decisive part of each entry, so that losing any rank's shows. */
static int64_t given_number(const Reduction *reduction, int64_t rank, int64_t entry, int part) {
    const Number number = reduction->element.first;
    const uint64_t dice =
        random_mix(reduction->key + (uint64_t)(2 * entry + part) * 0x2545f4914f6cdd1dU + (uint64_t)rank);
    const bool is_unsigned = number.kind == NUMBER_UNSIGNED,
               leads = (uint64_t)rank == (reduction->key / 2 + (uint64_t)entry) % (uint64_t)reduction->ranks;
    const int bits = magnitude_bits(number),
              shared = bits - 1 - (64 - __builtin_clzll((uint64_t)reduction->ranks));
    const uint64_t all = is_unsigned && bits < 64 ? (1ULL << bits) - 1 : UINT64_MAX;
    switch (reduction->op) {
    case OP_MPI_SUM:
        if (leads && is_unsigned)
            return in_bits(dice, bits - 2, true) | (int64_t)(dice % 2 << (bits - 1));
        return in_bits(dice, leads ? bits - 1 : shared - is_unsigned, is_unsigned);
    case OP_MPI_PROD:
        if (rank == 0)
            return in_bits(dice, bits - 2, is_unsigned);
        return part ? 0 : (leads ? 3 : 1) * (!is_unsigned && dice & 1 ? -1 : 1);
    case OP_MPI_LAND:
    case OP_MPI_LOR:
        return leads ? (int64_t)(dice >> 63) : reduction->op == OP_MPI_LAND;
    case OP_MPI_LXOR:
        return (int64_t)(dice >> 63);
    case OP_MPI_BAND:
    case OP_MPI_BOR:
        return leads ? in_bits(dice, bits, is_unsigned) : reduction->op == OP_MPI_BAND ? (int64_t)all : 0;
    case OP_MPI_MAXLOC:
    case OP_MPI_MINLOC:
        return part ? (int64_t)(dice >> 48) : in_bits(dice, entry % 2 ? 1 : bits, false);
    default:
        return in_bits(dice, bits, is_unsigned);
    }
}

static bool is_below(const Reduction *reduction, int64_t a, int64_t b) {
    return reduction->element.first.kind == NUMBER_UNSIGNED ? (uint64_t)a < (uint64_t)b : a < b;
}

/* Only rank 0's factor has an imaginary part. */
static void combine(const Reduction *reduction, int64_t sum[2], const int64_t next[2]) {
    const Operator op = reduction->op;
    if (op == OP_MPI_SUM || op == OP_MPI_PROD) {
        for (int part = 0; part < 2; part++)
            sum[part] = (int64_t)(op == OP_MPI_SUM ? (uint64_t)sum[part] + (uint64_t)next[part]
                                                   : (uint64_t)sum[part] * (uint64_t)next[0]);
    } else if (op == OP_MPI_LAND || op == OP_MPI_BAND) {
        sum[0] &= next[0];
    } else if (op == OP_MPI_LOR || op == OP_MPI_BOR) {
        sum[0] |= next[0];
    } else if (op == OP_MPI_LXOR || op == OP_MPI_BXOR) {
        sum[0] ^= next[0];
    } else if (sum[0] == next[0]
                   ? next[1] < sum[1]
                   : is_below(reduction, sum[0], next[0]) == (op == OP_MPI_MAX || op == OP_MPI_MAXLOC)) {
        sum[0] = next[0];
        sum[1] = next[1];
    }
}

static uint8_t *store(uint8_t *to, Number number, int64_t value) {
    union {
        int8_t byte;
        int16_t half;
        int32_t word;
        int64_t whole;
        float single;
        double real;
    } stored = {.whole = value};
    if (number.kind == NUMBER_REAL && number.bytes == 4)
        stored.single = (float)value;
    else if (number.kind == NUMBER_REAL)
        stored.real = (double)value;
    else if (number.bytes == 1)
        stored.byte = (int8_t)value;
    else if (number.bytes == 2)
        stored.half = (int16_t)value;
    else if (number.bytes == 4)
        stored.word = (int32_t)value;
    memcpy(to, &stored, sizeof stored); /* the next number, or the spare room, takes the rest */
    return to + number.bytes;
}

static uint8_t given_byte(const Reduction *reduction, int64_t rank, int64_t at) {
    return (uint8_t)(random_mix(reduction->key + (uint64_t)at * 0x2545f4914f6cdd1dU + (uint64_t)rank) | 16);
}

uint8_t *reduction_contents(const Reduction *reduction, int64_t first, int64_t end, int64_t offset,
                            int64_t bytes) {
    const MpiElement element = reduction->element;
    if (!reduction_is_checked(reduction))
        return own_array(bytes, 1);
    uint8_t *contents = own_workspace(bytes + (int64_t)sizeof(int64_t), 1), *next = contents;
    for (int64_t at = 0; reduction->op >= OP_OWN_COMMUTING && at < bytes; at++) {
        contents[at] = given_byte(reduction, first, offset + at);
        for (int64_t rank = first + 1; rank < end; rank++)
            contents[at] = reduction_own(reduction->op, contents[at], given_byte(reduction, rank, offset + at));
    }
    if (reduction->op >= OP_OWN_COMMUTING)
        return contents;
    for (int64_t entry = offset / element_bytes(element); next < contents + bytes; entry++) {
        int64_t sum[2] = {};
        for (int64_t rank = first; rank < end; rank++) {
            const int64_t given[2] = {given_number(reduction, rank, entry, 0),
                                      element.second.bytes ? given_number(reduction, rank, entry, 1) : 0};
            if (rank == first)
                memcpy(sum, given, sizeof sum);
            else
                combine(reduction, sum, given);
        }
        next = store(store(next, element.first, sum[0]), element.second, sum[1]);
    }
    return contents;
}
