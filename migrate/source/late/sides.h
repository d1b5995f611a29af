// Objects as lists of factors, with aliases and products resolved.
#pragma once

#include "migrate/source/late/tree.h"

typedef struct SidePart {
    const Statement *declaration; // where it is written
    const Node *name;             // NULL if it is written in place
    const Node *constructor;      // a NODE_SPACE, or NULL for an enumeration, a sum and so on
    struct SidePart *same;        // for the hop of 0.57: an earlier part that this one must become
} SidePart;

// It is empty if nothing is known, as of a static parameter.
typedef VECTOR(SidePart *) SideParts;

SideParts late_side(Module *module, const Statement *statement, const Node *object);
// Empty if either is, or if it would be too long.
SideParts late_side_product(Module *module, SideParts left, SideParts right);

// Of an object that is one `FinSet` of a literal size. Otherwise, and for NULL, 0.
size_t late_set_size(Module *module, const Node *object);

static inline bool late_part_is(const SidePart *part, const char *constructor) {
    return part->constructor != NULL && late_same(part->constructor->text, constructor);
}

static inline bool late_is_continuous(const SidePart *part) {
    return part->constructor != NULL && !late_part_is(part, "FinSet");
}

// `FinSet 3`, and not `FinSet _`.
static inline bool late_is_sized_set(const SidePart *part) {
    return late_part_is(part, "FinSet") && late_item(part->constructor, 0)->kind == NODE_INTEGER;
}
