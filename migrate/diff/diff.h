// What changed between two versions of one module, and whom that breaks.
#pragma once

#include "qiec/module.h"
#include "syntax/tree.h"

// In rising order.
typedef enum { IMPACT_NONE, IMPACT_COMPATIBLE, IMPACT_REFIT, IMPACT_BREAKING } Impact;

// One version, which has compiled.
typedef struct {
    const SyntaxFile *syntax;
    const QiecModule *module;
    const char *entry_name; // the project's choice, or NULL for the module's default
} Version;

typedef struct {
    const char *rule; // stable, and listed in docs/diff.md
    Impact impact;
    const char *entry;   // that it reaches, or NULL
    const char *message; // what changed and what follows, in a reviewer's words
    const char *old_value, *new_value; // each may be NULL
    Span span;                         // in the new version, unless `is_in_old`
    bool is_in_old;
} Change;

typedef VECTOR(Change) Changes;

// In a fixed order. The module's impact is the highest of theirs.
Changes diff_versions(Arena *arena, Version before, Version after);
const char *impact_name(Impact impact);
