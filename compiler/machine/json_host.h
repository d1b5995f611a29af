// The terms of a `signature`, as JSON. A tree is `["Op", argument, ...]`, with `["BoundVar", n]`
// for the nth variable outward. A graph is `{"vertices": [[kind, payload]], "edges": [[kind, from,
// to]]}`.
#pragma once

#include <jansson.h>

#include "machine/tensor.h"

// Reads a closed term of the type, whose family is a signature's. It becomes a node without a
// constructor, whose one field is its text. Gives NULL, or else what is wrong, in words that call
// it `name`.
const char *host_term_from_json(Arena *arena, const QiecType *type, const json_t *json,
                                const char *name, Entry *entry);
// A new reference.
json_t *host_term_to_json(const Node *node);
