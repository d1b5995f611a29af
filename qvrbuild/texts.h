// Lists of texts: command lines, the lines of an output, and names for a message.
#pragma once

#include "base/vector.h"

// Adds those up to a NULL.
void texts_add_all(Arena *arena, Texts *texts, const char *const *more);
// The lines that are not empty.
Texts texts_of_lines(Arena *arena, const char *text);
const char *texts_joined(Arena *arena, Texts texts, const char *gap);
