// A YAML document as a tree whose nodes know their place in bytes. libyaml does the reading.
#pragma once

#include "base/diagnostic.h"

typedef enum { NODE_NOTHING, NODE_TEXT, NODE_LIST, NODE_MAPPING } NodeKind;

typedef struct YamlNode YamlNode;

struct YamlNode {
    NodeKind kind;
    Span span;    // for messages: where it starts, or where what it is an alias of does
    Span extent;  // all that is written for it here
    bool is_flow; // a list or mapping in brackets
    bool is_alias;
    const char *text; // of NODE_TEXT, as written: `0.70` is no number, `off` no boolean
    VECTOR(const YamlNode *) items; // in a mapping, each key is followed by its value
};

// Reports a fault, and then gives NULL.
const YamlNode *yaml_read(Arena *arena, Bytes text, Diagnostics *diagnostics);
// The value of a key of a mapping, or NULL.
const YamlNode *yaml_get(const YamlNode *mapping, const char *key);
