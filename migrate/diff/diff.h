// What changed between two versions of one module, and whom that breaks.
#pragma once

#include "elab/tensor/tensor.h"
#include "ir/ir.h"
#include "syntax/tree.h"

// In rising order.
typedef enum { IMPACT_NONE, IMPACT_COMPATIBLE, IMPACT_REFIT, IMPACT_BREAKING } Impact;

// One version, which has compiled.
typedef struct {
    const SyntaxFile *syntax;
    const QiecModule *module;
    const char *entry_name; // the project's choice, or NULL for the module's default
    TensorEntries tensors;  // as the elaborator gave them; without them no tensor is compared
} Version;

typedef enum { RENAME_NONE, RENAME_ENTRY, RENAME_INPUT, RENAME_SITE, RENAME_AXIS } RenameKind;

typedef struct {
    const char *rule; // stable, and listed in docs/commands/diff.md
    Impact impact;
    const char *entry;                 // that it reaches, or NULL
    const char *message;               // what changed and what follows, in a reviewer's words
    const char *old_value, *new_value; // each may be NULL
    Span span;                         // in the new version, unless `is_in_old`
    bool is_in_old;
    RenameKind rename; // if there is one, the two values are the names
    bool is_exact;     // of a rename: under the new names, the entry keeps its fingerprint
} Change;

typedef VECTOR(Change) Changes;

// In a fixed order. The module's impact is the highest of theirs.
Changes diff_versions(Arena *arena, Version before, Version after);
// Just the inputs and sites that it would take for renamed, from old name to new. Each model is its
// entry as lowered, or NULL.
Map diff_find_renames(Arena *arena, const QiecComputation *old, const IrModel *old_model,
                      const QiecComputation *new, const IrModel *model);
const char *impact_name(Impact impact);
