// Tensors as JSON: nested arrays, with "inf", "-inf" and "nan" for the numbers that JSON lacks. A
// constructed value is an object with its `constructor` and `fields`.
#pragma once

#include <jansson.h>

#include "base/json_real.h"
#include "machine/environment.h"

enum { LIMIT_RESULT_DEPTH = 1000 };

// NULL if the value can be written, or else words that say why not: "is too large to write out".
const char *tensor_json_obstacle(Arena *arena, Tensor tensor);
// Both give a new reference.
json_t *tensor_to_json(Arena *arena, Tensor tensor);

// The value as JSON text on one line, with the fewest digits that read back the same.
const char *json_text(Arena *arena, const json_t *json);
const char *tensor_text(Arena *arena, Tensor tensor);
// For messages: the same, or "not" if the value is large. It completes "must be ..., but is".
const char *tensor_brief_text(Arena *arena, Tensor tensor);
// On a line of its own. The buffer holds the object from its opening brace.
void json_add_member(Buffer *out, const char *name, Tensor value);

// The extents of its first items, for as deep as they are arrays.
Extents json_shape(Arena *arena, const json_t *json);
// For messages: a short value itself, or else what kind it is.
const char *json_description(Arena *arena, const json_t *json);

// json_read.c. Each gives NULL, or else what is wrong, in words that call the value `name`.

// Reads a value of exactly that element and shape.
const char *tensor_from_json(Arena *arena, const json_t *json, const char *name,
                             QiecElement element, Extents shape, Tensor *tensor);
// Reads a value of the type. In a run, the arena must be the heap.
const char *value_from_json(Arena *arena, const Environment *environment, const json_t *json,
                            const char *name, const QiecType *type, Tensor *value);
// The same, but for the range of its classes. Here `fault` gets the indices of what is wrong.
const char *input_from_json(Arena *arena, const Environment *environment, const json_t *json,
                            const char *name, const QiecType *type, Tensor *value, Extents *fault);
// Whether each entry of an Int tensor is from 0 and below the limit, which may be SIZE_MAX.
const char *tensor_range_problem(Arena *arena, const char *name, Tensor tensor, size_t limit,
                                 Extents *fault);
