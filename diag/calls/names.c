#include "diag/calls/names.h"

#include "diag/calls/constants.h"

#include <strings.h>

#define NAME(name) #name,
#define FAMILY_NAME(family, name) #name,
#define LIST(...)                                                                                              \
    {(const char *const[]){__VA_ARGS__}, sizeof((const char *const[]){__VA_ARGS__}) / sizeof(char *)}

const HandleNames handle_names[HANDLE_KINDS] = {
    [HANDLE_COMM] = {"comm", "communicator", LIST("MPI_COMM_NULL", "world", "self")},
    [HANDLE_GROUP] = {"group", "group", LIST(PREDEFINED_GROUPS(NAME))},
    [HANDLE_TYPE] = {"type", "datatype", LIST(PREDEFINED_TYPES(NAME))},
    [HANDLE_REQUEST] = {"request", "request", LIST(PREDEFINED_REQUESTS(NAME))},
    [HANDLE_OP] = {"op", "operator", LIST(PREDEFINED_OPS(NAME))},
    [HANDLE_WINDOW] = {"win", "window", LIST(PREDEFINED_WINDOWS(NAME))},
    [HANDLE_MESSAGE] = {"message", "message", LIST(PREDEFINED_MESSAGES(NAME))},
    [HANDLE_GRID] = {"grid", "grid", LIST("none")}};

const Names integer_names = LIST(NAMED_INTEGERS(FAMILY_NAME)), assertion_names = LIST(ASSERTIONS(NAME));

int names_find(const Names *names, const char *word) {
    for (size_t i = 0; i < names->count; i++)
        if (strcasecmp(names->names[i], word) == 0)
            return (int)i;
    return -1;
}
