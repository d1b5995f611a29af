#include "renderers/common/python.h"

#include <ctype.h>
#include <string.h>

#include "base/map.h"
#include "renderers/common/prelude.h"

// A docstring keeps its line ends, and the quotes that could not close it.
static void add_escaped(Buffer *out, const char *text, bool in_docstring) {
    while (*text != '\0') {
        size_t control = writer_control_size(text);
        bool may_close = !in_docstring || text[1] == '"' || text[1] == '\0';
        if (*text == '\\' || (*text == '"' && may_close)) {
            buffer_add_character(out, '\\');
        }
        bool kept = control == 0 || (in_docstring && *text == '\n');
        buffer_add_character(out, (char)(kept ? *text : ' '));
        text += control > 0 ? control : 1;
    }
}

Code python_string(Arena *arena, const char *text) {
    Buffer out = {.arena = arena};
    buffer_add_character(&out, '"');
    add_escaped(&out, text, false);
    buffer_add_character(&out, '"');
    return code_atom(buffer_text(&out));
}

void python_docstring(Writer *writer, const char *text) {
    Buffer escaped = {.arena = writer->out->arena};
    add_escaped(&escaped, text, true);
    writer_line(writer, "\"\"\"%s%s\"\"\"", buffer_text(&escaped),
                strchr(text, '\n') != NULL ? "\n" : "");
}

Code python_list(Arena *arena, const Code *items, size_t count) {
    return code_atom(text_format(arena, "[%s]", code_list(arena, items, count)));
}

static const char *skip_word(const char *at) {
    while (isalnum((unsigned char)*at) || *at == '_') {
        at++;
    }
    return at;
}

static const char *skip_string(const char *at) {
    size_t quotes = at[1] == '"' && at[2] == '"' ? 3 : 1;
    for (at += quotes;; at += *at == '\\' ? 2 : 1) {
        at += strcspn(at, "\"\\");
        if (*at == '"' && (quotes == 1 || (at[1] == '"' && at[2] == '"'))) {
            return at + quotes;
        }
    }
}

// Notes each name, outside strings and comments, that could be a helper or a module.
static void note_names(Arena *arena, Map *used, const char *at, const char *end) {
    while (at < end) {
        const char *after = skip_word(at);
        if (after > at) {
            if (*at == '_' || *after == '.' || isupper((unsigned char)*at)) {
                const char *name = text_copy(arena, at, (size_t)(after - at));
                map_put(arena, used, name, name);
            }
            at = after;
        } else if (*at == '.') {
            at = skip_word(at + 1);
        } else if (*at == '"') {
            at = skip_string(at);
        } else {
            at += *at == '#' ? strcspn(at, "\n") : 1;
        }
    }
}

// The name in the `def` or `class` line that a definition starts with.
static Bytes defined_name(const char *definition) {
    const char *name = strchr(definition, '_');
    return (Bytes){name, strcspn(name, "(:")};
}

bool python_prelude_defines(const char *prelude, const char *name) {
    const char *gap = name[0] == '_' ? strstr(prelude, PRELUDE_GAP) : NULL;
    while (gap != NULL && !bytes_equal(defined_name(gap), bytes_of(name))) {
        gap = strstr(gap + 1, PRELUDE_GAP);
    }
    return gap != NULL;
}

// Keeps the blank lines between groups of imports. What comes from the shared prelude is copied.
static void add_imports(Buffer *out, const Map *used, const char *at, const char *end) {
    Writer writer = {.out = out};
    for (; at < end; at += strcspn(at, "\n") + 1) {
        const char *line = text_copy(out->arena, at, strcspn(at, "\n"));
        if (*line == '\0') {
            writer_blank(&writer);
        } else if (!text_starts_with(line, "from renderers.") &&
                   map_get(used, strrchr(line, ' ') + 1) != NULL) {
            writer_line(&writer, "%s", line);
        }
    }
}

void python_add_with_prelude(Buffer *out, const char *shared, const char *prelude,
                             const char *code) {
    Arena *arena = out->arena;
    PreludeDefinitions definitions = {0};
    prelude_split(arena, &definitions, shared);
    prelude_split(arena, &definitions, prelude);

    Map used = {0};
    note_names(arena, &used, code, code + strlen(code));
    for (size_t i = definitions.count; i-- > 0;) {
        Bytes *definition = &definitions.items[i];
        Bytes name = defined_name(definition->data);
        if (map_get(&used, text_copy(arena, name.data, name.size)) != NULL) {
            note_names(arena, &used, definition->data, definition->data + definition->size);
        } else {
            definition->size = 0;
        }
    }

    add_imports(out, &used, skip_string(strchr(prelude, '"')), strstr(prelude, PRELUDE_GAP));
    VECTOR_EACH (definition, &definitions) {
        buffer_add(out, definition->size > 0 ? "\n\n" : "");
        buffer_add_bytes(out, definition->data, definition->size);
    }
    buffer_add(out, "\n\n");
    buffer_add(out, code);
}
