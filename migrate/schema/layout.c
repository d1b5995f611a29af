#include "migrate/schema/layout.h"

#include <string.h>

#include "migrate/schema/schema.h"

// Depths: of the last containers that have lines, which list inputs or sites; and of `names`.
enum { OWN_DEPTH = 4, NAMES_DEPTH = 2, INDENT = 2 };

// What closes `qvrbuild`, and then the schema.
static const char ENDING[] = "\n  }\n}\n";

static void add_flat(Buffer *out, const json_t *value) {
    json_dump_callback(value, buffer_take_piece, out, JSON_ENCODE_ANY);
}

static bool needs_no_escape(const char *text) {
    while (*text >= ' ' && *text <= '~' && *text != '"' && *text != '\\') {
        text++;
    }
    return *text == '\0';
}

// Nearly all are plain names, for which Jansson would take a quarter of a schema's time.
const char *layout_string(Arena *arena, const char *text) {
    if (text != NULL && needs_no_escape(text)) {
        return text_format(arena, "\"%s\"", text);
    }
    Buffer out = {.arena = arena};
    json_t *string = json_string(text);
    add_flat(&out, string);
    json_decref(string);
    return buffer_text(&out);
}

void layout_line(Buffer *out, bool follows_member, size_t depth) {
    buffer_add(out, follows_member ? ",\n" : "\n");
    buffer_add_repeated(out, ' ', depth * INDENT);
}

static void add_key(Buffer *out, const char *key) {
    buffer_add(out, layout_string(out->arena, key));
    buffer_add(out, ": ");
}

// Containers have lines of their own down to the depth `deepest`.
static void add_value(Buffer *out, const json_t *value, size_t depth, size_t deepest) {
    if (depth > deepest || json_object_size(value) + json_array_size(value) == 0) {
        add_flat(out, value);
        return;
    }
    buffer_add(out, json_is_object(value) ? "{" : "[");
    for (size_t i = 0; i < json_array_size(value); i++) {
        layout_line(out, i > 0, depth + 1);
        add_value(out, json_array_get(value, i), depth + 1, deepest);
    }
    json_t *object = (json_t *)value; // Jansson has no iterator over a constant one
    void *first = json_object_iter(object);
    for (void *member = first; member != NULL; member = json_object_iter_next(object, member)) {
        layout_line(out, member != first, depth + 1);
        add_key(out, json_object_iter_key(member));
        add_value(out, json_object_iter_value(member), depth + 1, deepest);
    }
    layout_line(out, false, depth);
    buffer_add(out, json_is_object(value) ? "}" : "]");
}

void layout_own_key(Buffer *out, const json_t *own) {
    layout_line(out, false, 1);
    add_key(out, "qvrbuild");
    add_value(out, own, 1, OWN_DEPTH);
    buffer_add(out, "\n}\n");
}

Bytes schema_name_map(Arena *arena, const json_t *changes) {
    Buffer out = {.arena = arena};
    add_value(&out, changes, NAMES_DEPTH + 1, NAMES_DEPTH + 1);
    return buffer_bytes(&out);
}

Bytes schema_arviz_keywords(Arena *arena, const json_t *keywords) {
    Buffer out = {.arena = arena};
    add_value(&out, keywords, NAMES_DEPTH + 1, OWN_DEPTH);
    return buffer_bytes(&out);
}

static void open_section(Buffer *out, const char *key) {
    layout_line(out, true, NAMES_DEPTH);
    add_key(out, key);
    buffer_add(out, "{");
}

static void add_member(Buffer *out, const char *target, Bytes value) {
    layout_line(out, out->data[out->size - 1] != '{', NAMES_DEPTH + 1);
    add_key(out, target);
    buffer_add_bytes(out, value.data, value.size);
}

static void close_section(Buffer *out) {
    layout_line(out, false, NAMES_DEPTH);
    buffer_add(out, "}");
}

Bytes schema_with_names(Arena *arena, Bytes text, NameMaps maps) {
    Buffer out = {.arena = arena};
    // It comes from the cache, which may hold anything.
    buffer_add_bytes(&out, text.data, text.size > strlen(ENDING) ? text.size - strlen(ENDING) : 0);
    open_section(&out, "names");
    VECTOR_EACH (map, &maps) {
        add_member(&out, map->target, map->text.size > 0 ? map->text : bytes_of("null"));
    }
    close_section(&out);
    open_section(&out, "arviz");
    VECTOR_EACH (map, &maps) {
        if (map->arviz.size > 0) {
            add_member(&out, map->target, map->arviz);
        }
    }
    close_section(&out);
    bool is_open = false;
    VECTOR_EACH (map, &maps) {
        if (map->generated.size > 0 && !is_open) {
            open_section(&out, "generated");
            is_open = true;
        }
        if (map->generated.size > 0) {
            add_member(&out, map->target, map->generated);
        }
    }
    if (is_open) {
        close_section(&out);
    }
    buffer_add(&out, ENDING);
    return buffer_bytes(&out);
}
