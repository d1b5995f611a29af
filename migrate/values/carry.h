// Brings values that were made for one version of a model over to another: data, inits and weights
// in JSON, and draws in CmdStan's CSV. What the two versions do not settle, the user's policies
// must.
#pragma once

#include "base/diagnostic.h"
#include "elab/elaborate.h"
#include "ir/ir.h"

typedef enum {
    SPELLED_OWN,     // a size, an input or a site
    SPELLED_COPY,    // of what is returned or saved
    SPELLED_TERMS,   // `log_lik`
    SPELLED_REPLICA, // `<y>_rep`
    SPELLED_CLASSES, // `<z>_probs`
} SpellingKind;

// A variable as Stan declares it.
typedef struct {
    SpellingKind kind;
    const char *name;
    const char *source; // its name in the IR
    size_t dense_rank;  // how many of its last axes form a vector or a matrix
    // What `generate` defines for it: one variable, or for the terms those that it joins.
    VECTOR(const IrVariable *) parts;
} Spelling;

typedef VECTOR(Spelling) Spellings;

typedef struct {
    const QiecComputation *entry;
    const IrModel *model;   // NULL if it does not lower
    const Outline *outline; // NULL if it was not read from source
    Spellings stan;         // in the order of Stan's declarations; none if Stan refuses the model
} CarryVersion;

typedef enum {
    POLICY_RENAME, // `value` is the new name of a value, a level or a deduction
    POLICY_DROP,   // leave it out
    POLICY_KEEP,   // copy it as it is
    POLICY_SET,    // `value` is JSON for all of it, or for each entry
    POLICY_RESIZE, // keep the positions that stay; `value`, if any, is JSON for each new entry
} PolicyKind;

typedef struct {
    PolicyKind kind;
    const char *name; // old or new; but for a rename, a last `*` stands for any text
    const char *value;
    bool is_used;
} Policy;

typedef VECTOR(Policy) Policies;

const char *policy_flag(PolicyKind kind);

typedef struct Carrier Carrier;

// It marks the policies that it uses, now and later.
Carrier *carrier_make(Arena *arena, CarryVersion old, CarryVersion new, Policies *policies);
// Warns, in the new source, of whatever makes carried draws no more than starting values. False if
// the density is shown to be the same.
bool carrier_needs_refit(const Carrier *carrier, Diagnostics *diagnostics);

// One file. Its diagnostics are placed in its text.
typedef struct {
    Bytes text;
    bool is_for_stan; // JSON gets Stan's names even if it had none of them
    // Takes the result piece by piece. The text before `done` will not be read again.
    void (*write)(void *context, Bytes piece, size_t done);
    void *context;
    Diagnostics *diagnostics;
    Texts changes; // what was done, in words
} Cargo;

// The text is a valid JSON object. Nothing is written after an error.
void carry_json(Carrier *carrier, Cargo *cargo);
// The rows before an error are written.
void carry_draws(Carrier *carrier, Cargo *cargo);
