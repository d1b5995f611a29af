// The parser for QVR 0.70.
#pragma once

#include "base/diagnostic.h"
#include "syntax/tree.h"

// After this many errors the rest of the file is left unread: it is hardly QVR.
enum { SYNTAX_ERROR_LIMIT = 50 };

// Always gives a tree. After a syntax error it goes on with the next step or declaration, leaving
// a SYNTAX_ERROR in the place of the one that failed; every other node is complete.
SyntaxFile syntax_parse(Arena *arena, Bytes source, Diagnostics *diagnostics);
// One value by itself, such as `App(f, x)`. NULL after an error.
const Syntax *syntax_parse_value(Arena *arena, Bytes source, Diagnostics *diagnostics);
// One static term by itself, such as `Real`, `S(Z)` or `[2, 3]`. NULL after an error.
const Syntax *syntax_parse_static(Arena *arena, Bytes source, Diagnostics *diagnostics);
