/* jansson, kept apart from the program: names such as json_string are common, and neither side may get the
 * other's. So it is not linked, but opened in a scope of its own, and these hidden functions lead there. Memory
 * that it allocates must also be freed by it. */
#include <dlfcn.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <unistd.h>

static void *find_in_jansson(const char *name) {
    static void *library;
    if (!library)
        library = dlopen("libjansson.so.4", RTLD_NOW | RTLD_LOCAL | RTLD_DEEPBIND);
    void *function = library ? dlsym(library, name) : NULL;
    if (!function) {
        dprintf(STDERR_FILENO, "miniscf: watch needs the shared jansson library: %s\n", dlerror());
        _exit(2);
    }
    return function;
}

// NOLINTBEGIN(bugprone-macro-parentheses): parameter lists cannot take more parentheses
#define TARGET(result, name, parameters)                                                                       \
    static result(*target) parameters;                                                                         \
    if (!target)                                                                                               \
    *(void **)&target = find_in_jansson(#name)

/* For functions whose arguments and result are pointers or integers. */
#define LEAD(name)                                                                                             \
    void *name(void *a, void *b, void *c) {                                                                    \
        TARGET(void *, name, (void *, void *, void *));                                                        \
        return target(a, b, c);                                                                                \
    }
// NOLINTEND(bugprone-macro-parentheses)

// clang-format off
LEAD(json_array) LEAD(json_array_append_new) LEAD(json_array_get) LEAD(json_array_size) LEAD(json_copy)
LEAD(json_deep_copy) LEAD(json_delete) LEAD(json_dumpf) LEAD(json_dumpfd) LEAD(json_equal) LEAD(json_integer)
LEAD(json_integer_value) LEAD(json_loads) LEAD(json_null) LEAD(json_object) LEAD(json_object_del)
LEAD(json_object_get) LEAD(json_object_iter) LEAD(json_object_iter_key) LEAD(json_object_iter_next)
LEAD(json_object_iter_value) LEAD(json_object_key_to_iter) LEAD(json_object_set_new) LEAD(json_object_update)
LEAD(json_string) LEAD(json_string_nocheck) LEAD(json_string_value) LEAD(json_stringn) LEAD(json_true)
    // clang-format on

    void *json_real(double value) {
    TARGET(void *, json_real, (double));
    return target(value);
}

double json_number_value(const void *json) {
    TARGET(double, json_number_value, (const void *));
    return target(json);
}

void *json_pack(const char *format, ...) {
    TARGET(void *, json_vpack_ex, (void *, size_t, const char *, va_list));
    va_list arguments;
    va_start(arguments, format);
    void *json = target(NULL, 0, format, arguments);
    va_end(arguments);
    return json;
}

void *json_sprintf(const char *format, ...) {
    TARGET(void *, json_vsprintf, (const char *, va_list));
    va_list arguments;
    va_start(arguments, format);
    void *json = target(format, arguments);
    va_end(arguments);
    return json;
}
