// A YAML document as a tree whose nodes know their place in bytes. libyaml does the reading.
#pragma once

#include "base/diagnostic.h"

typedef enum { NODE_NOTHING, NODE_TEXT, NODE_LIST, NODE_MAPPING } NodeKind;

typedef struct Node Node;

struct Node {
    NodeKind kind;
    Span span;
    const char *text;           // of NODE_TEXT, as written: `0.70` is no number, `off` no boolean
    VECTOR(const Node *) items; // in a mapping, each key is followed by its value
};

// Reports a fault, and then gives NULL.
const Node *yaml_read(Arena *arena, Bytes text, Diagnostics *diagnostics);
