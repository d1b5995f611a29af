// Values from JSON. The parser's limit on nesting bounds the recursion here.
#include <inttypes.h>
#include <stdlib.h>

#include "machine/blame.h"
#include "machine/chart/item_text.h"
#include "machine/json.h"
#include "machine/json_host.h"
#include "qiec/typing.h"

typedef struct {
    Arena *arena;
    const char *name;
    Tensor tensor;
    // Both may be NULL, and then no entry can be a tuple or a constructed value.
    const QiecType *type;
    const Environment *environment;
    Map symbols; // if the entries are a deduction's items, which may be given as text
    Extents *fault;
} Reader;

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
    case ELEMENT_SITE:
        if (!json_is_string(json)) {
            return "a string";
        }
        entry->string = text_copy(arena, json_string_value(json), json_string_length(json));
        return NULL;
    case ELEMENT_UNIT:
        return json_is_null(json) ? NULL : "null";
    case ELEMENT_TUPLE:
    case ELEMENT_DATA:
    case ELEMENT_FUNCTION:
    case ELEMENT_VARIABLE:
        return "of a type that cannot be read from JSON here";
    case ELEMENT_DISTRIBUTION:
        break;
    }
    return "a distribution, which JSON cannot hold";
}

static const char *refuse(Arena *arena, const char *name, const char *wanted, const json_t *json) {
    return text_format(arena, "`%s` must be %s, but is %s", name, wanted,
                       json_description(arena, json));
}

static const char *read_fields(const Reader *reader, const char *name, const json_t *json,
                               const QiecType *const *types, size_t count, Tensor **fields) {
    Arena *arena = reader->arena;
    *fields = ARENA_ARRAY(arena, Tensor, count);
    if (!json_is_array(json) || json_array_size(json) != count) {
        return refuse(arena, name, text_format(arena, "an array of %zu", count), json);
    }
    const char *problem = NULL;
    for (size_t i = 0; i < count && problem == NULL; i++) {
        problem = value_from_json(arena, reader->environment, json_array_get(json, i),
                                  text_format(arena, "%s[%zu]", name, i), types[i], *fields + i);
    }
    return problem;
}

static const char *read_tuple(const Reader *reader, const char *name, const json_t *json,
                              Entry *entry) {
    Arena *arena = reader->arena;
    size_t count = reader->type->part_count;
    Tensor *parts;
    const char *problem = read_fields(reader, name, json, reader->type->parts, count, &parts);
    if (problem == NULL) {
        *entry = *tensor_keep(arena, tensor_of_parts(arena, parts, count)).entries;
    }
    return problem;
}

static const char *read_constructed(const Reader *reader, const char *name, const json_t *json,
                                    Entry *entry) {
    Arena *arena = reader->arena;
    const QiecType *whole = qiec_type_reshape(arena, reader->type, (QiecShape){0});
    if (whole->data->host != NULL) {
        return host_term_from_json(arena, whole, json, name, entry);
    }
    const char *given = json_string_value(json_object_get(json, "constructor"));
    const QiecSignature *constructor =
        given != NULL ? qiec_find_signature(whole->data->constructors, given) : NULL;
    if (constructor == NULL) {
        const char *wanted = text_format(
            arena, "an object with a `constructor` of `%s` and its `fields`", whole->data->name);
        return refuse(arena, name, wanted, json);
    }
    QiecUse use = qiec_use_constructor(arena, whole, constructor, (QiecStatics){0});
    if (constructor->binders.count > 0 || !qiec_type_equal(use.result, whole)) {
        return text_format(arena, "`%s` names `%s`, which %s", name, given,
                           constructor->binders.count > 0 ? "has statics that JSON cannot give"
                                                          : "makes another type");
    }
    Tensor *fields;
    const char *problem =
        read_fields(reader, text_format(arena, "%s.fields", name), json_object_get(json, "fields"),
                    use.parameters.items, use.parameters.count, &fields);
    if (problem == NULL) {
        *entry = *tensor_construct(arena, constructor, NULL, fields).entries;
    }
    return problem;
}

static const char *read_item(const Reader *reader, const char *name, const json_t *json,
                             Entry *entry) {
    Bytes text = {json_string_value(json), json_string_length(json)};
    Tensor item;
    const char *problem = item_from_text(reader->arena, &reader->symbols, text, &item);
    if (problem != NULL) {
        return text_format(reader->arena, "`%s` is no item: %s", name, problem);
    }
    *entry = *item.entries;
    return NULL;
}

static const char *block_name(const Reader *reader, size_t depth, size_t position) {
    Extents outer = extents_slice(reader->tensor.shape, 0, depth);
    return text_format(reader->arena, "%s%s", reader->name,
                       extents_position_text(reader->arena, outer, position));
}

static const char *read_position(const Reader *reader, const json_t *json, size_t position) {
    Tensor tensor = reader->tensor;
    Entry *entry = &tensor.entries[position];
    QiecElement written = reader->type != NULL ? reader->type->element : ELEMENT_VARIABLE;
    if (written == ELEMENT_TUPLE || written == ELEMENT_DATA) {
        const char *name = block_name(reader, tensor.shape.rank, position);
        if (reader->symbols.count > 0 && json_is_string(json)) {
            return read_item(reader, name, json, entry);
        }
        return written == ELEMENT_TUPLE ? read_tuple(reader, name, json, entry)
                                        : read_constructed(reader, name, json, entry);
    }
    const char *wanted = read_entry(reader->arena, json, tensor.element, entry);
    return wanted != NULL ? refuse(reader->arena, block_name(reader, tensor.shape.rank, position),
                                   wanted, json)
                          : NULL;
}

static const char *note_fault(const Reader *reader, size_t depth, size_t position,
                              const char *problem) {
    if (problem != NULL) {
        *reader->fault =
            extents_indices(reader->arena, extents_slice(reader->tensor.shape, 0, depth), position);
    }
    return problem;
}

// Reads the block at that position among those that lie `depth` arrays deep.
static const char *read_block(const Reader *reader, const json_t *json, size_t depth,
                              size_t position) {
    if (depth == reader->tensor.shape.rank) {
        return note_fault(reader, depth, position, read_position(reader, json, position));
    }
    size_t size = reader->tensor.shape.extents[depth];
    if (!json_is_array(json) || json_array_size(json) != size) {
        return note_fault(reader, depth, position,
                          refuse(reader->arena, block_name(reader, depth, position),
                                 text_format(reader->arena, "an array of %zu", size), json));
    }
    const char *problem = NULL;
    for (size_t i = 0; i < size && problem == NULL; i++) {
        problem = read_block(reader, json_array_get(json, i), depth + 1, position * size + i);
    }
    return problem;
}

const char *tensor_from_json(Arena *arena, const json_t *json, const char *name,
                             QiecElement element, Extents shape, Tensor *tensor) {
    *tensor = tensor_make(arena, element, shape);
    return read_block(&(Reader){arena, name, .tensor = *tensor, .fault = &(Extents){0}}, json, 0,
                      0);
}

const char *tensor_range_problem(Arena *arena, const char *name, Tensor tensor, size_t limit,
                                 Extents *fault) {
    for (size_t i = 0; i < tensor.count; i++) {
        int64_t entry = tensor.entries[i].integer;
        if (entry < 0 || (uint64_t)entry >= limit) {
            *fault = extents_indices(arena, tensor.shape, i);
            return text_format(arena, "`%s%s` must be %s, but is %" PRId64 "%s", name,
                               extents_position_text(arena, tensor.shape, i),
                               limit == SIZE_MAX ? "at least 0"
                                                 : text_format(arena, "from 0 to %zu", limit - 1),
                               entry, blame_base_hint(tensor, limit));
        }
    }
    return NULL;
}

const char *input_from_json(Arena *arena, const Environment *environment, const json_t *json,
                            const char *name, const QiecType *type, Tensor *value, Extents *fault) {
    Meaning meaning = environment_type(environment, arena, type);
    if (extents_count(meaning.shape) > LIMIT_TENSOR_ENTRIES) {
        return text_format(arena, "`%s` would have more than %d entries", name,
                           LIMIT_TENSOR_ENTRIES);
    }
    *value = tensor_make(arena, meaning.element, meaning.shape);
    Reader reader = {arena, name, *value, type, .environment = environment, .fault = fault};
    // The fields of an object come here one by one, and most are objects too.
    if (type->element == ELEMENT_DATA && !json_is_object(json)) {
        reader.symbols = item_symbols(arena, type->data);
    }
    return read_block(&reader, json, 0, 0);
}

const char *value_from_json(Arena *arena, const Environment *environment, const json_t *json,
                            const char *name, const QiecType *type, Tensor *value) {
    Extents fault;
    const char *problem = input_from_json(arena, environment, json, name, type, value, &fault);
    return problem == NULL && type->classes != NULL
               ? tensor_range_problem(arena, name, *value,
                                      environment_extent(environment, type->classes), &fault)
               : problem;
}
