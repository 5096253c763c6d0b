/* The arguments of a call, by name. */
#include "diag/calls/call.h"

Value call_value(const Call *call, const char *name) {
    const int at = signature_find(call->signature, name);
    return at < 0 ? (Value){nullptr, 0} : call->values[at];
}

int64_t call_integer(const Call *call, const char *name, int64_t otherwise) {
    const Value value = call_value(call, name);
    return value.count > 0 ? value.items[0] : otherwise;
}

double logged_real(int64_t item) {
    const uint64_t bits = __builtin_bswap64((uint64_t)item);
    double real;
    memcpy(&real, &bits, sizeof real);
    return real;
}

int64_t real_logged(double real) {
    uint64_t bits;
    memcpy(&bits, &real, sizeof bits);
    return (int64_t)__builtin_bswap64(bits);
}

double call_real(const Call *call, const char *name) {
    return logged_real(call_integer(call, name, 0));
}

int64_t call_grid_parent(const Call *call) {
    const int64_t *made = call->signature->role == ROLE_GRID ? call->values[0].items : nullptr;
    return made && made[MADE_PARENT] != LOGGED_NULL && made[MADE_PARENT] != LOGGED_UNKNOWN ? made[MADE_PARENT]
                                                                                           : LOGGED_WORLD;
}

bool call_is_query(const Call *call) {
    for (int i = 0; i < call->signature->count; i++)
        if (call->signature->arguments[i].kind == ARG_WORKSPACE_SIZE && call->values[i].count &&
            call->values[i].items[0] == -1)
            return true;
    return false;
}
