// A CSV file whose columns are the inputs.
#pragma once

#include "qvrbuild/dataset/layout.h"

typedef struct {
    Bytes text;
    char separator;
    SheetLayout layout;
    VECTOR(uint32_t) row_starts;
} Columns;

// NULL, after a diagnostic, if it is no table. A wrong cell only makes its input a draft.
const Columns *columns_read(Arena *arena, Bytes text, const QiecComputation *entry,
                            const InputUse *uses, Diagnostics *diagnostics);
// The cell of an input at those indices. With none, the head of the member's first column.
Span columns_find(const Columns *columns, const char *member, Extents indices);
