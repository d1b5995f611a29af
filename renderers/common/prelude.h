// Preludes for targets that are not written in Python. An output takes only the helpers it calls.
//
// A prelude is a file in the target's language: a heading, and then definitions, each after all
// that it uses. Two blank lines come before each definition, and nowhere else. Every name that it
// defines starts with one prefix, and a definition's own is the first such name in it, comments
// included.
#pragma once

#include "base/buffer.h"
#include "base/vector.h"

typedef struct {
    const char *text;
    const char *prefix; // such as "qvr_"; names go on with letters, digits, `_` and `-`
} Prelude;

// Adds the definitions that the code needs, each followed by a blank line.
void prelude_add_needed(Buffer *out, Prelude prelude, const char *code);

// What Python's preludes have in common with these: see python.h.

#define PRELUDE_GAP "\n\n\n"

typedef VECTOR(Bytes) PreludeDefinitions;

// Adds each definition of the text, with its last line end.
void prelude_split(Arena *arena, PreludeDefinitions *definitions, const char *text);
