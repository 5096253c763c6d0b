#include "app/bundle/repro/pieces.h"

#include "diag/base/json.h"

#include <ctype.h>

/* The Makefile joins the files, each after a line of a form feed and its path. */
__asm__(".section .rodata\n"
        "miniscf_sources: .incbin \"sources.txt\"\n"
        ".byte 0\n"
        ".previous\n");
extern const char miniscf_sources[] __attribute__((visibility("hidden")));

typedef struct Source Source;

typedef struct {
    Source *source;
    const char *start, *code, *end; /* the text, from its leading comment on; where the code starts */
    bool needed;
} Piece;

struct Source {
    char *path;
    const char *start, *end;
    json_t *statics; /* names to lists of piece numbers */
    bool used, printed;
};

typedef struct {
    Source sources[256];
    Piece *pieces;
    size_t source_count, piece_count;
    json_t *globals;
    bool measured;
} Library;

static bool in_name(char c) {
    return isalnum((unsigned char)c) || c == '_';
}

static const char *skip_blank(const char *c) {
    for (;; c++) {
        if (starts_with(c, "/*"))
            c = strstr(c, "*/") + 1;
        else if (!isspace((unsigned char)*c) || *c == '\f')
            return c;
    }
}

/* The end of the name, number, literal or single character at `c`. */
static const char *token_end(const char *c) {
    const char first = *c++;
    while (in_name(first) && in_name(*c))
        c++;
    while ((first == '"' || first == '\'') && *c != first)
        c += 1 + (*c == '\\');
    return c + (first == '"' || first == '\'');
}

static void define(Library *library, json_t *scope, const char *name, const char *end) {
    char *key = text_format("%.*s", (int)(end - name), name);
    json_array_append_new(json_list_at(scope, key), json_integer((json_int_t)library->piece_count));
    free(key);
}

/* Finds the end of a declaration or function, and notes the names that it declares: those outside all brackets
 * and initialisers that stand before one of ( [ = , ; {, and an enumeration's constants. */
static const char *cut_declaration(Library *library, json_t *scope, const char *c) {
    bool initialiser = false, function = false, enumeration = false;
    char before = ' ';
    for (int depth = 0;; c = skip_blank(c)) {
        const char *end = token_end(c);
        if (in_name(*c) && !starts_with(c, "__attribute__") &&
            (depth == 0 ? !initialiser && strchr("([=,;{", *skip_blank(end)) && !starts_with(c, "enum ") &&
                              !starts_with(c, "struct ")
                        : enumeration && depth == 1 && strchr("{,", before)))
            define(library, scope, c, end);
        enumeration |= depth == 0 && starts_with(c, "enum ");
        initialiser = depth == 0 && strchr("=,", *c) ? *c == '=' : initialiser;
        function |= depth == 0 && *c == '{' && before == ')' && !initialiser;
        depth += (strchr("([{", *c) != nullptr) - (strchr(")]}", *c) != nullptr);
        if (depth == 0 && (*c == ';' || (function && *c == '}')))
            return end;
        before = *c;
        c = end;
    }
}

static const char *line_end(const char *c) {
    do
        c = strchr(c, '\n') + 1;
    while (c[-2] == '\\');
    return c;
}

static void cut_source(Library *library, Source *source) {
    const bool header = source->path[strlen(source->path) - 1] == 'h';
    for (const char *start = source->start, *code; (code = skip_blank(start)) < source->end;) {
        /* In a .c file, only what has linkage is seen from other files. */
        const bool local = !header && (*code == '#' || starts_with(code, "static ") ||
                                       starts_with(code, "typedef ") || starts_with(code, "enum "));
        json_t *scope = local ? source->statics : library->globals;
        const char *end = line_end(*code == '#' ? code : cut_declaration(library, scope, code));
        if (starts_with(code, "#define "))
            define(library, scope, code + strlen("#define "), token_end(code + strlen("#define ")));
        library->pieces = text_realloc(library->pieces, (library->piece_count + 1) * sizeof(Piece));
        library->pieces[library->piece_count++] = (Piece){source, start, code, end, false};
        start = end;
    }
}

static void need_names(Library *library, const Source *user, const char *c, const char *end);

static bool from_probe(const Piece *piece) {
    return starts_with(piece->source->path, "diag/probe/") && strstr(piece->source->path, ".c");
}

// NOLINTNEXTLINE(misc-no-recursion)
static void need_name(Library *library, const Source *user, const char *name) {
    const json_t *numbers = user && json_object_get(user->statics, name)
                                ? json_object_get(user->statics, name)
                                : json_object_get(library->globals, name),
                 *number;
    bool stood_in = false;
    JSON_EACH (numbers, number) {
        stood_in |= strstr(library->pieces[json_integer_value(number)].source->path, "no_probe") != nullptr;
    }
    JSON_EACH (numbers, number) {
        Piece *piece = &library->pieces[json_integer_value(number)];
        if (piece->needed ||
            (stood_in &&
             (library->measured ? strstr(piece->source->path, "no_probe") != nullptr : from_probe(piece))))
            continue;
        piece->needed = piece->source->used = true;
        if (!starts_with(piece->code, "extern ")) {
            need_names(library, piece->source, piece->code, piece->end);
            continue;
        }
        /* Of a list of objects that are declared together, only the type is needed. */
        const char *type = piece->code + strlen("extern ") +
                           (starts_with(piece->code, "extern const ") ? strlen("const ") : 0);
        need_names(library, piece->source, type,
                   strchr(type, '[') && strchr(type, '[') < piece->end ? piece->end : token_end(type));
    }
}

// NOLINTNEXTLINE(misc-no-recursion)
static void need_names(Library *library, const Source *user, const char *c, const char *end) {
    const bool type = starts_with(c, "typedef struct");
    for (bool member = false; (c = skip_blank(c)) < end; c = token_end(c)) {
        /* A struct's own members are no uses, and neither is a tag that it only points to. */
        if (in_name(*c) && !member && !(type && strchr(";,", *token_end(c)))) {
            char *name = text_format("%.*s", (int)(token_end(c) - c), c);
            need_name(library, user, name);
            free(name);
        }
        member = (type && starts_with(c, "struct ")) || *c == '.' || (*c == '>' && c[-1] == '-');
    }
}

/* A file comes after the project headers that it includes. */
// NOLINTNEXTLINE(misc-no-recursion)
static void print_source(Library *library, Source *source, Text *includes, Text *body) {
    if (source->printed)
        return;
    source->printed = true;
    bool named = false;
    for (const Piece *piece = library->pieces; piece < library->pieces + library->piece_count; piece++) {
        if (piece->source != source)
            continue;
        for (size_t i = 0; starts_with(piece->code, "#include \"") && i < library->source_count; i++)
            if (starts_with(piece->code + strlen("#include \""), library->sources[i].path))
                print_source(library, &library->sources[i], includes, body);
        const int length = (int)(piece->end - piece->code);
        if (source->used && starts_with(piece->code, "#include <") &&
            !memmem(includes->data, includes->length, piece->code, (size_t)length))
            text_add(includes, "%.*s", length, piece->code);
        if (!piece->needed)
            continue;
        if (!named)
            text_add(body, "\n/* ---- %s ---- */\n", source->path);
        /* Declarations stand close together, and functions apart. */
        const char *start =
            piece->start + (*piece->start == '\n' && (!named || !starts_with(piece->end - 2, "}\n")));
        text_add(body, "%.*s", (int)(piece->end - start), start);
        named = true;
    }
}

void pieces_gather(const char *roots, bool measured, Text *includes, Text *body) {
    Library *library = text_calloc(1, sizeof *library);
    library->globals = json_object();
    library->measured = measured;
    for (const char *c = miniscf_sources;
         *c && library->source_count < sizeof library->sources / sizeof(Source);) {
        Source *source = &library->sources[library->source_count++];
        *source = (Source){text_format("%.*s", (int)strcspn(c + 1, "\n"), c + 1), line_end(c),
                           c + 1 + strcspn(c + 1, "\f"), json_object()};
        cut_source(library, source);
        c = source->end;
    }
    text_add(includes, "#include <mpi.h>\n#include <stdbool.h>\n#include <stddef.h>\n#include "
                       "<stdint.h>\n#include <string.h>\n");
    need_names(library, nullptr, roots, roots + strlen(roots));
    for (const char *kind = "hc"; *kind; kind++)
        for (Source *source = library->sources; source < library->sources + library->source_count; source++)
            if (source->path[strlen(source->path) - 1] == *kind)
                print_source(library, source, includes, body);
    for (size_t i = 0; i < library->source_count; i++) {
        free(library->sources[i].path);
        json_decref(library->sources[i].statics);
    }
    json_decref(library->globals);
    free(library->pieces);
    free(library);
}
