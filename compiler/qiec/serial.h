// A module as text for people, as JSON for tools, and as a compact record for the cache.
#pragma once

#include <jansson.h>

#include "qiec/module.h"

void qiec_print(Buffer *out, const QiecModule *module);
// A new reference.
json_t *qiec_to_json(const QiecModule *module);

Bytes qiec_encode(Arena *arena, const QiecModule *module);
// NULL for bytes that this build's qiec_encode did not make.
const QiecModule *qiec_decode(Arena *arena, Bytes record);
