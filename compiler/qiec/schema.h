// The schema of a module without a program, in the protocol `qvr_program`.
#pragma once

#include <jansson.h>

#include "qiec/module.h"

// In the JSON that panproto loads. A new reference.
json_t *qiec_schema(Arena *arena, const QiecModule *module);
