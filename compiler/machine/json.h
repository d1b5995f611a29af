// Tensors as JSON: nested arrays, with "inf", "-inf" and "nan" for the numbers that JSON lacks.
#pragma once

#include <jansson.h>

#include "machine/tensor.h"

// Both give a new reference.
json_t *tensor_to_json(Arena *arena, Tensor tensor);
json_t *real_to_json(double number);

// The value as JSON text on one line, with the fewest digits that read back the same.
const char *json_text(Arena *arena, const json_t *json);
const char *tensor_text(Arena *arena, Tensor tensor);

// For messages: a short value itself, or else what kind it is.
const char *json_description(Arena *arena, const json_t *json);

// Reads a value of exactly that element and shape. Gives NULL, or else what is wrong, in words
// that call the value `name`.
const char *tensor_from_json(Arena *arena, const json_t *json, const char *name,
                             QiecElement element, Extents shape, Tensor *tensor);
