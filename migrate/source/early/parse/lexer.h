// Before 0.11 a line break is white space, and every `#` starts a comment that ends with its line.
// 0.1 did end a statement at a line break, but no statement of it can be read as going on.
#pragma once

#include "migrate/source/early/tree.h"

// Fills in the tokens of the tree's text. False after an error.
bool early_tokenize(Arena *arena, EarlyTree *tree, Release release, Diagnostics *diagnostics);
