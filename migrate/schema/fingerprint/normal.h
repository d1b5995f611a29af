// Hashes expressions of the IR as if every let were substituted, in linear time.
//
// An expression is hashed as a function of its free indices, in the order in which it first reads
// them. So `t[n]` has the digest of t's definition, which is hashed once. Small definitions really
// are substituted, so that constants fold and gathers compose as they do without the let. Whatever
// grows larger is sealed in an atom: a variable that stands for a digest.
#pragma once

#include "migrate/schema/fingerprint/fingerprint.h"

typedef struct {
    Digest digest;
    IrIndices free;
    bool is_in_loop; // it may read the state or the visit of a loop that it does not hold
} Hashed;

// A variable's entry at the indices, in terms of atoms.
typedef struct {
    IrIndices indices;
    const IrExpression *entry;
} Definition;

// One for each model. Its user gives each variable a definition before anything reads it.
struct Normaliser {
    Arena *arena;
    const Naming *naming;
    Definition *definitions;             // by variable
    const IrExpression **visits;         // by index: what stands for that of a loop; else NULL
    uint32_t variable_count, atom_count; // atoms are numbered after the model's variables
};

Normaliser *normaliser_of(const Naming *naming, const IrModel *model);
// Indices that are in no model.
IrIndices normal_indices(Arena *arena, QiecShape shape);
// Reads an atom at its free indices.
const IrExpression *normal_atom(Normaliser *normaliser, Hashed hashed, QiecElement element);
const IrExpression *normal_form(Normaliser *normaliser, const IrExpression *expression);

Hashed normal_hash(Normaliser *normaliser, const IrExpression *expression);
// All the entries of a variable, which have no free index.
Hashed normal_whole(Normaliser *normaliser, const IrVariable *variable);
// A node with the head that is in `hasher`, which binds `bound` in expressions of the model.
Hashed normal_apply(Normaliser *normaliser, Hasher *hasher, IrIndices bound,
                    IrExpressions operands);
