#include "diag/stack/stack.h"

char *stack_read_file(const char *root, const char *path, char *text, size_t size) {
    char *full = text_format("%s%s", root, path);
    FILE *file = fopen(full, "re");
    text[file ? fread(text, 1, size - 1, file) : 0] = '\0';
    if (file)
        fclose(file);
    free(full);
    return text;
}
