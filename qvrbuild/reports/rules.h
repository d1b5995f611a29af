// What the manual says of each diagnostic code. docs/diagnostics.md is embedded, so that there is
// one list.
#pragma once

#include "base/vector.h"

typedef struct {
    const char *id;    // the code, without the parts that name something of the user's
    bool has_names;    // such parts follow the id
    bool is_warning;   // by default
    const char *cause; // plain text
} Rule;

typedef VECTOR(Rule) Rules;

Rules rules_read(Arena *arena);
// NULL if the code is not listed.
const Rule *rules_find(const Rules *rules, const char *code);
