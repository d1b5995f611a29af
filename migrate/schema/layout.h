// The layout of a schema's JSON. Its outer levels have a line for each member.
#pragma once

#include <jansson.h>

#include "base/buffer.h"

// In quotes, with escapes.
const char *layout_string(Arena *arena, const char *text);
void layout_line(Buffer *out, bool follows_member, size_t depth);
// Adds the key `qvrbuild`, and ends the schema.
void layout_own_key(Buffer *out, const json_t *own);
