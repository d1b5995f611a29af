// The syntax tree as `dump --stage syntax` shows it.
#pragma once

#include <jansson.h>

#include "base/buffer.h"
#include "syntax/tree.h"

const char *syntax_kind_name(SyntaxKind kind);
// NULL past the last that the kind has.
const char *syntax_slot_name(SyntaxKind kind, size_t slot);

void syntax_print(Buffer *out, const SyntaxFile *file);
// A new reference.
json_t *syntax_to_json(const SyntaxFile *file);
