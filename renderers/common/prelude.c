#include "renderers/common/prelude.h"

#include <ctype.h>
#include <string.h>

#include "base/map.h"

void prelude_split(Arena *arena, PreludeDefinitions *definitions, const char *text) {
    for (const char *gap = strstr(text, PRELUDE_GAP); gap != NULL;) {
        const char *start = gap + strlen(PRELUDE_GAP);
        gap = strstr(start, PRELUDE_GAP);
        VECTOR_PUSH(arena, definitions,
                    (Bytes){start, gap != NULL ? (size_t)(gap + 1 - start) : strlen(start)});
    }
}

static const char *name_at(Arena *arena, const char *start) {
    const char *end = start;
    while (isalnum((unsigned char)*end) || *end == '_' || *end == '-') {
        end++;
    }
    return text_copy(arena, start, (size_t)(end - start));
}

static void note_names(Arena *arena, Map *used, const char *prefix, const char *text) {
    for (const char *at = strstr(text, prefix); at != NULL; at = strstr(at + 1, prefix)) {
        map_put(arena, used, name_at(arena, at), at);
    }
}

void prelude_add_needed(Buffer *out, Prelude prelude, const char *code) {
    Arena *arena = out->arena;
    Map used = {0};
    note_names(arena, &used, prelude.prefix, code);
    if (used.count == 0) {
        return;
    }
    PreludeDefinitions definitions = {0};
    prelude_split(arena, &definitions, prelude.text);
    for (size_t i = definitions.count; i-- > 0;) {
        Bytes *definition = &definitions.items[i];
        if (map_get(&used, name_at(arena, strstr(definition->data, prelude.prefix))) != NULL) {
            note_names(arena, &used, prelude.prefix,
                       text_copy(arena, definition->data, definition->size));
        } else {
            definition->size = 0;
        }
    }
    VECTOR_EACH (definition, &definitions) {
        buffer_add_bytes(out, definition->data, definition->size);
        buffer_add(out, definition->size > 0 ? "\n" : "");
    }
}
