#include "machine/json.h"

#include <math.h>
#include <stdlib.h>

json_t *real_to_json(double number) {
    if (isfinite(number)) {
        return json_real(number);
    }
    return json_string(isnan(number) ? "nan" : number > 0 ? "inf" : "-inf");
}

static size_t item_count(Tensor tensor) {
    return tensor.shape.rank > 0 ? tensor.shape.extents[0] : tensor.count;
}

static Tensor item_at(Tensor tensor, size_t position) {
    return tensor.shape.rank > 0 ? tensor_block(tensor, tensor.shape.rank - 1, position)
                                 : tensor.parts[position];
}

static json_t *items_to_json(Arena *arena, Tensor tensor) {
    json_t *items = json_array();
    for (size_t i = 0; i < item_count(tensor); i++) {
        json_array_append_new(items, tensor_to_json(arena, item_at(tensor, i)));
    }
    return items;
}

json_t *tensor_to_json(Arena *arena, Tensor tensor) {
    switch (tensor.shape.rank > 0 ? ELEMENT_TUPLE : tensor.element) {
    case ELEMENT_TUPLE:
        return items_to_json(arena, tensor);
    case ELEMENT_BOOL:
        return json_boolean(tensor.entries->integer);
    case ELEMENT_INT:
        return json_integer(tensor.entries->integer);
    case ELEMENT_REAL:
    case ELEMENT_LOG_WEIGHT:
        return real_to_json(tensor.entries->real);
    case ELEMENT_STRING:
        return json_string_nocheck(tensor.entries->string);
    case ELEMENT_DISTRIBUTION:
        return json_pack("{ss so}", "family", family_signature(arena, tensor.family), "arguments",
                         items_to_json(arena, tensor));
    case ELEMENT_UNIT:
        break;
    }
    return json_null();
}

static int append_json(const char *text, size_t size, void *out) {
    buffer_add_bytes(out, text, size);
    return 0;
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
    } else {
        json_dump_callback(json, append_json, out, JSON_ENCODE_ANY);
    }
}

const char *json_text(Arena *arena, const json_t *json) {
    Buffer out = {.arena = arena};
    print_json(&out, json);
    return buffer_text(&out);
}

const char *tensor_text(Arena *arena, Tensor tensor) {
    json_t *json = tensor_to_json(arena, tensor);
    const char *text = json_text(arena, json);
    json_decref(json);
    return text;
}

const char *json_description(Arena *arena, const json_t *json) {
    enum { LONGEST_QUOTED = 40 };
    if (json_is_array(json)) {
        return text_format(arena, "an array of %zu", json_array_size(json));
    }
    if (json_is_object(json) || json_string_length(json) > LONGEST_QUOTED) {
        return json_is_object(json) ? "an object" : "a long string";
    }
    return json_text(arena, json);
}

static bool read_real(const json_t *json, double *real) {
    const char *word = json_string_value(json);
    if (text_equal(word, "inf") || text_equal(word, "-inf") || text_equal(word, "nan")) {
        *real = strtod(word, NULL);
        return true;
    }
    *real = json_number_value(json);
    return json_is_number(json);
}

// Gives NULL, or else what was wanted.
static const char *read_entry(Arena *arena, const json_t *json, QiecElement element, Entry *entry) {
    switch (element) {
    case ELEMENT_BOOL:
        entry->integer = json_is_true(json) ? 1 : json_integer_value(json);
        return json_is_boolean(json) || (json_is_integer(json) && (uint64_t)entry->integer <= 1)
                   ? NULL
                   : "true, false, 0 or 1";
    case ELEMENT_INT:
        entry->integer = json_integer_value(json);
        return json_is_integer(json) ? NULL : "an integer, written without a point";
    case ELEMENT_REAL:
    case ELEMENT_LOG_WEIGHT:
        return read_real(json, &entry->real) ? NULL : "a number, \"inf\", \"-inf\" or \"nan\"";
    case ELEMENT_STRING:
        if (!json_is_string(json)) {
            return "a string";
        }
        entry->string = text_copy(arena, json_string_value(json), json_string_length(json));
        return NULL;
    case ELEMENT_UNIT:
        return json_is_null(json) ? NULL : "null";
    case ELEMENT_TUPLE:
    case ELEMENT_DISTRIBUTION:
        break;
    }
    return "a distribution, which JSON cannot hold";
}

typedef struct {
    Arena *arena;
    const char *name;
    Tensor tensor;
} Reader;

// Reads the block at that position among those that lie `depth` arrays deep.
static const char *read_block(const Reader *reader, const json_t *json, size_t depth,
                              size_t position) {
    Arena *arena = reader->arena;
    Tensor tensor = reader->tensor;
    const char *wanted = NULL;
    if (depth == tensor.shape.rank) {
        wanted = read_entry(arena, json, tensor.element, &tensor.entries[position]);
    } else if (json_array_size(json) != tensor.shape.extents[depth]) {
        wanted = text_format(arena, "an array of %zu", tensor.shape.extents[depth]);
    }
    if (wanted != NULL) {
        Extents outer = extents_slice(tensor.shape, 0, depth);
        return text_format(arena, "`%s%s` must be %s, but is %s", reader->name,
                           extents_position_text(arena, outer, position), wanted,
                           json_description(arena, json));
    }
    size_t size = json_array_size(json);
    const char *problem = NULL;
    for (size_t i = 0; i < size && problem == NULL; i++) {
        problem = read_block(reader, json_array_get(json, i), depth + 1, position * size + i);
    }
    return problem;
}

const char *tensor_from_json(Arena *arena, const json_t *json, const char *name,
                             QiecElement element, Extents shape, Tensor *tensor) {
    *tensor = tensor_make(arena, element, shape);
    return read_block(&(Reader){arena, name, *tensor}, json, 0, 0);
}
