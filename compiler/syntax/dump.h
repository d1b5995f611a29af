// The syntax tree as `dump --stage syntax` shows it.
#pragma once

#include <jansson.h>

#include "base/buffer.h"
#include "syntax/tree.h"

void syntax_print(Buffer *out, const SyntaxFile *file);
// A new reference.
json_t *syntax_to_json(const SyntaxFile *file);
