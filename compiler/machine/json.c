#include "machine/json.h"

#include <math.h>

#include "machine/json_host.h"

// As JSON, a node takes about the room of this many entries.
enum { NODE_COST = 64 };

static json_t *fields_to_json(Arena *arena, const Node *node) {
    json_t *fields = json_array();
    for (size_t i = 0; i < node->count; i++) {
        json_array_append_new(fields, tensor_to_json(arena, node->fields[i]));
    }
    return fields;
}

static json_t *entry_to_json(Arena *arena, QiecElement element, Entry entry) {
    switch (element) {
    case ELEMENT_BOOL:
        return json_boolean(entry.integer);
    case ELEMENT_INT:
        return json_integer(entry.integer);
    case ELEMENT_REAL:
    case ELEMENT_LOG_WEIGHT:
        return real_to_json(entry.real);
    case ELEMENT_STRING:
    case ELEMENT_SITE:
        return json_string_nocheck(entry.string);
    case ELEMENT_TUPLE:
        return fields_to_json(arena, entry.node);
    case ELEMENT_DISTRIBUTION:
        return json_pack("{ss so}", "family", family_signature(arena, entry.node->family),
                         "arguments", fields_to_json(arena, entry.node));
    case ELEMENT_DATA:
        if (entry.node->constructor == NULL) {
            return host_term_to_json(entry.node);
        }
        return json_pack("{ss so}", "constructor", entry.node->constructor->name, "fields",
                         fields_to_json(arena, entry.node));
    case ELEMENT_UNIT:
    case ELEMENT_FUNCTION:
    case ELEMENT_VARIABLE:
        break;
    }
    return json_null();
}

json_t *tensor_to_json(Arena *arena, Tensor tensor) {
    if (tensor.shape.rank == 0) {
        return entry_to_json(arena, tensor.element, *tensor.entries);
    }
    json_t *items = json_array();
    for (size_t i = 0; i < tensor.shape.extents[0]; i++) {
        json_array_append_new(
            items, tensor_to_json(arena, tensor_block(tensor, tensor.shape.rank - 1, i)));
    }
    return items;
}

// Counts what it would write, shared parts as often as they occur, until either limit is passed.
static bool measure(Tensor tensor, size_t depth, size_t *size) {
    size_t items = 1;
    for (size_t i = 0; i < tensor.shape.rank && tensor.shape.extents[i] > 0; i++) {
        items = extents_count(extents_slice(tensor.shape, 0, i + 1));
    }
    *size += items < LIMIT_RUN_ENTRIES ? items : LIMIT_RUN_ENTRIES + 1;
    bool fits = depth <= LIMIT_RESULT_DEPTH && *size <= LIMIT_RUN_ENTRIES;
    for (size_t i = 0; fits && element_is_node(tensor.element) && i < tensor.count; i++) {
        const Node *node = tensor.entries[i].node;
        *size += NODE_COST;
        for (size_t j = 0; fits && j < node->count; j++) {
            fits = measure(node->fields[j], depth + tensor.shape.rank + 1, size);
        }
    }
    return fits;
}

const char *tensor_json_obstacle(Arena *arena, Tensor tensor) {
    size_t size = 0;
    if (measure(tensor, 0, &size)) {
        return NULL;
    }
    return size > LIMIT_RUN_ENTRIES
               ? "is too large to write out"
               : text_format(arena, "is nested more than %d deep, which is too deep to write out",
                             LIMIT_RESULT_DEPTH);
}

// Jansson would print every real with 17 digits.
static void print_json(Buffer *out, const json_t *json) {
    if (json_is_real(json)) {
        buffer_add_real(out, json_real_value(json));
    } else if (json_is_array(json)) {
        buffer_add_character(out, '[');
        for (size_t i = 0; i < json_array_size(json); i++) {
            buffer_add(out, i > 0 ? ", " : "");
            print_json(out, json_array_get(json, i));
        }
        buffer_add_character(out, ']');
    } else if (json_is_object(json)) {
        const char *key;
        json_t *member;
        const char *separator = "";
        buffer_add_character(out, '{');
        json_object_foreach((json_t *)json, key, member) {
            json_t *name = json_string_nocheck(key);
            buffer_add(out, separator);
            print_json(out, name);
            buffer_add(out, ": ");
            print_json(out, member);
            json_decref(name);
            separator = ", ";
        }
        buffer_add_character(out, '}');
    } else {
        json_dump_callback(json, buffer_take_piece, out, JSON_ENCODE_ANY);
    }
}

const char *json_text(Arena *arena, const json_t *json) {
    Buffer out = {.arena = arena};
    print_json(&out, json);
    return buffer_text(&out);
}

static void print_tensor(Buffer *out, Tensor tensor) {
    if (tensor.shape.rank == 0) {
        json_t *json = tensor_to_json(out->arena, tensor);
        print_json(out, json);
        json_decref(json);
        return;
    }
    buffer_add_character(out, '[');
    for (size_t i = 0; i < tensor.shape.extents[0]; i++) {
        buffer_add(out, i > 0 ? ", " : "");
        print_tensor(out, tensor_block(tensor, tensor.shape.rank - 1, i));
    }
    buffer_add_character(out, ']');
}

const char *tensor_text(Arena *arena, Tensor tensor) {
    Buffer out = {.arena = arena};
    print_tensor(&out, tensor);
    return buffer_text(&out);
}

const char *tensor_brief_text(Arena *arena, Tensor tensor) {
    enum { MOST_SHOWN = 12 };
    return tensor.count <= MOST_SHOWN ? tensor_text(arena, tensor) : "not";
}

void json_add_member(Buffer *out, const char *name, Tensor value) {
    buffer_add(out, out->size > 1 ? ",\n  " : "\n  ");
    print_tensor(out, tensor_of_string(out->arena, ELEMENT_STRING, name));
    buffer_add(out, ": ");
    print_tensor(out, value);
}

Extents json_shape(Arena *arena, const json_t *json) {
    VECTOR(size_t) extents = {0};
    for (; json_is_array(json); json = json_array_get(json, 0)) {
        VECTOR_PUSH(arena, &extents, json_array_size(json));
    }
    return (Extents){extents.items, extents.count};
}

const char *json_description(Arena *arena, const json_t *json) {
    enum { LONGEST_QUOTED = 40 };
    if (json_is_array(json)) {
        return text_format(arena, "an array of %zu", json_array_size(json));
    }
    if (json_is_object(json)) {
        return "an object";
    }
    return json_string_length(json) > LONGEST_QUOTED ? "a long string" : json_text(arena, json);
}
