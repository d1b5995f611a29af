// What every target written in Python needs: literals, reserved words, and a prelude from which an
// output takes only what it uses.
#pragma once

#include "renderers/common/code.h"
#include "renderers/common/writer.h"

// The words that cannot be assigned to, for text_among.
#define PYTHON_KEYWORDS                                                                            \
    "False None True __debug__ and as assert async await break class continue def del elif else "  \
    "except finally for from global if import in is lambda nonlocal not or pass raise return "     \
    "try while with yield"

// Users' text stays text in both of these, whatever it holds.
Code python_string(Arena *arena, const char *text);
void python_docstring(Writer *writer, const char *text);

Code python_list(Arena *arena, const Code *items, size_t count);

// A prelude is a formatted Python module: a docstring, imports of one name each, and then
// functions and classes whose names start with an underscore, each after all that it uses.

// Whether it has a function or class of that name.
bool python_prelude_defines(const char *prelude, const char *name);
// Adds the imports and definitions that the code needs, and then the code. The prelude may use the
// definitions of `shared`, and must have all of its imports.
void python_add_with_prelude(Buffer *out, const char *shared, const char *prelude,
                             const char *code);
