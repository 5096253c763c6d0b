#include "kernels/replay/elements.h"

#include "diag/calls/constants.h"

#include <stddef.h>

#define ONE(kind, type)                                                                                        \
    {                                                                                                          \
        {                                                                                                      \
            NUMBER_##kind, sizeof(type)                                                                        \
        }                                                                                                      \
    }
#define COMPLEX(kind, type)                                                                                    \
    {                                                                                                          \
        {NUMBER_##kind, sizeof(type)}, {                                                                       \
            NUMBER_##kind, sizeof(type)                                                                        \
        }                                                                                                      \
    }
#define PAIR(kind, type, location_kind, location)                                                              \
    {{NUMBER_##kind, sizeof(type)}, {NUMBER_##location_kind, sizeof(location)}, .is_pair = 1}
#define PLACE(name) PLACE_OF_##name,

enum { PREDEFINED_TYPES(PLACE) PREDEFINED_COUNT };

/* Whether a char has a sign depends on the machine, so it counts as opaque. */
// clang-format off
static const MpiElement elements[PREDEFINED_COUNT] = {
    [PLACE_OF_MPI_BYTE] = ONE(UNSIGNED, char),
    [PLACE_OF_MPI_PACKED] = ONE(OPAQUE, char),
    [PLACE_OF_MPI_CHAR] = ONE(OPAQUE, char),
    [PLACE_OF_MPI_SIGNED_CHAR] = ONE(SIGNED, char),
    [PLACE_OF_MPI_UNSIGNED_CHAR] = ONE(UNSIGNED, char),
    [PLACE_OF_MPI_WCHAR] = ONE(OPAQUE, wchar_t),
    [PLACE_OF_MPI_SHORT] = ONE(SIGNED, short),
    [PLACE_OF_MPI_UNSIGNED_SHORT] = ONE(UNSIGNED, short),
    [PLACE_OF_MPI_INT] = ONE(SIGNED, int),
    [PLACE_OF_MPI_UNSIGNED] = ONE(UNSIGNED, int),
    [PLACE_OF_MPI_LONG] = ONE(SIGNED, long),
    [PLACE_OF_MPI_UNSIGNED_LONG] = ONE(UNSIGNED, long),
    [PLACE_OF_MPI_LONG_LONG] = ONE(SIGNED, long long),
    [PLACE_OF_MPI_UNSIGNED_LONG_LONG] = ONE(UNSIGNED, long long),
    [PLACE_OF_MPI_FLOAT] = ONE(REAL, float),
    [PLACE_OF_MPI_DOUBLE] = ONE(REAL, double),
    [PLACE_OF_MPI_LONG_DOUBLE] = ONE(OPAQUE, long double),
    [PLACE_OF_MPI_INT8_T] = ONE(SIGNED, int8_t),
    [PLACE_OF_MPI_INT16_T] = ONE(SIGNED, int16_t),
    [PLACE_OF_MPI_INT32_T] = ONE(SIGNED, int32_t),
    [PLACE_OF_MPI_INT64_T] = ONE(SIGNED, int64_t),
    [PLACE_OF_MPI_UINT8_T] = ONE(UNSIGNED, int8_t),
    [PLACE_OF_MPI_UINT16_T] = ONE(UNSIGNED, int16_t),
    [PLACE_OF_MPI_UINT32_T] = ONE(UNSIGNED, int32_t),
    [PLACE_OF_MPI_UINT64_T] = ONE(UNSIGNED, int64_t),
    [PLACE_OF_MPI_C_BOOL] = ONE(LOGICAL, _Bool),
    [PLACE_OF_MPI_C_FLOAT_COMPLEX] = COMPLEX(REAL, float),
    [PLACE_OF_MPI_C_DOUBLE_COMPLEX] = COMPLEX(REAL, double),
    [PLACE_OF_MPI_C_LONG_DOUBLE_COMPLEX] = COMPLEX(OPAQUE, long double),
    [PLACE_OF_MPI_CXX_BOOL] = ONE(LOGICAL, _Bool),
    [PLACE_OF_MPI_CXX_FLOAT_COMPLEX] = COMPLEX(REAL, float),
    [PLACE_OF_MPI_CXX_DOUBLE_COMPLEX] = COMPLEX(REAL, double),
    [PLACE_OF_MPI_AINT] = ONE(SIGNED, ptrdiff_t),
    [PLACE_OF_MPI_OFFSET] = ONE(SIGNED, long long),
    [PLACE_OF_MPI_COUNT] = ONE(SIGNED, long long),
    [PLACE_OF_MPI_FLOAT_INT] = PAIR(REAL, float, SIGNED, int),
    [PLACE_OF_MPI_DOUBLE_INT] = PAIR(REAL, double, SIGNED, int),
    [PLACE_OF_MPI_LONG_INT] = PAIR(SIGNED, long, SIGNED, int),
    [PLACE_OF_MPI_2INT] = PAIR(SIGNED, int, SIGNED, int),
    [PLACE_OF_MPI_SHORT_INT] = PAIR(SIGNED, short, SIGNED, int),
    [PLACE_OF_MPI_LONG_DOUBLE_INT] = PAIR(OPAQUE, long double, SIGNED, int),
    [PLACE_OF_MPI_CHARACTER] = ONE(OPAQUE, char),
    [PLACE_OF_MPI_LOGICAL] = ONE(LOGICAL, int),
    [PLACE_OF_MPI_INTEGER] = ONE(SIGNED, int),
    [PLACE_OF_MPI_REAL] = ONE(REAL, float),
    [PLACE_OF_MPI_DOUBLE_PRECISION] = ONE(REAL, double),
    [PLACE_OF_MPI_COMPLEX] = COMPLEX(REAL, float),
    [PLACE_OF_MPI_DOUBLE_COMPLEX] = COMPLEX(REAL, double),
    [PLACE_OF_MPI_2INTEGER] = PAIR(SIGNED, int, SIGNED, int),
    [PLACE_OF_MPI_2REAL] = PAIR(REAL, float, REAL, float),
    [PLACE_OF_MPI_2DOUBLE_PRECISION] = PAIR(REAL, double, REAL, double),
    [PLACE_OF_MPI_INTEGER1] = ONE(SIGNED, int8_t),
    [PLACE_OF_MPI_INTEGER2] = ONE(SIGNED, int16_t),
    [PLACE_OF_MPI_INTEGER4] = ONE(SIGNED, int32_t),
    [PLACE_OF_MPI_INTEGER8] = ONE(SIGNED, int64_t),
    [PLACE_OF_MPI_REAL4] = ONE(REAL, float),
    [PLACE_OF_MPI_REAL8] = ONE(REAL, double),
    [PLACE_OF_MPI_COMPLEX8] = COMPLEX(REAL, float),
    [PLACE_OF_MPI_COMPLEX16] = COMPLEX(REAL, double),
};
// clang-format on

MpiElement element_of(int64_t number) {
    return elements[number < 0 && number > -PREDEFINED_COUNT ? -number : 0];
}
