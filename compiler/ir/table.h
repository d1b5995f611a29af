// A set of expressions, by structural equality, that can be cut back to an earlier size.
#pragma once

#include "ir/ir.h"

typedef struct {
    const IrExpression *expression;
    const IrVariable *variable; // for the table's user, as is `uses`
    size_t uses;
    uint64_t hash;
    size_t next; // one past the position of the next entry in its bucket, or 0
} IrTableEntry;

// Zero is an empty table.
typedef struct {
    VECTOR(IrTableEntry) entries;
    size_t *buckets;
    size_t bucket_count; // zero or a power of two
} IrTable;

// Adds an entry if there is none. The pointer holds until the table next changes.
IrTableEntry *ir_table_enter(Arena *arena, IrTable *table, const IrExpression *expression);
void ir_table_truncate(IrTable *table, size_t count);
