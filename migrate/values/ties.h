// Which enumeration each axis and each code of a model's variables counts along.
//
// Types do not say: they compare axes by size, and a table or an index that is only mentioned has
// no object at all. So this follows the subscripts of the IR, and ties whatever they run together.
#pragma once

#include "ir/ir.h"

// What the positions of an axis, or the entries of an Int, stand for.
typedef struct {
    // One, or those of a flattened product. Each is the enumeration that it is tied to, if any.
    QiecShape factors;
    // Other enumerations whose order it relies on, and cannot follow.
    QiecShape rivals;
    // Why its own order is part of the value; or NULL.
    const char *order;
} Positions;

typedef struct Ties Ties;

// `model` is NULL for an entry that does not lower, and then nothing is tied.
Ties *ties_find(Arena *arena, const QiecComputation *entry, const IrModel *model);

Positions ties_of_axis(Ties *ties, const IrVariable *variable, size_t axis);
// It has no factors unless the entries are positions on something with levels.
Positions ties_of_codes(Ties *ties, const IrVariable *variable);
// For an axis that is no variable's.
Positions ties_of_object(Ties *ties, const QiecAxis *axis);

// Whether the model has the enumeration at all.
bool ties_reach(const Ties *ties, const QiecAxis *enumeration);
// A step that tells its levels apart by position, so that their order is part of the density. NULL
// shows that there is none.
const Span *ties_positional_use(Ties *ties, const QiecAxis *enumeration);
