// What the header of a sheet says: which entries of which input each column holds.
#pragma once

#include "base/sheet.h"
#include "machine/uses.h"
#include "qvrbuild/dataset/cell.h"

typedef struct Column Column;

typedef struct {
    const char *name;
    const QiecParameter *parameter;
    CellType type;
    // Whether its first axis runs down the rows. If not, every row has all of it.
    bool is_per_row;
    Extents row_shape;        // of what one row holds
    VECTOR(Column *) columns; // in the order of those entries

    // Set as the rows are read.
    Tensor tensor; // a draft if a cell is wrong
    bool is_left_out;
} SheetInput;

struct Column {
    const char *name;
    Span span;
    size_t position;   // among the columns
    SheetInput *input; // or NULL
    size_t slot;       // among the input's columns
};

typedef struct {
    VECTOR(Column) columns; // up to the last that has a name
    VECTOR(SheetInput *) inputs;
} SheetLayout;

// From the row that the sheet has just read. False after a diagnostic.
bool layout_read(Arena *arena, const Sheet *sheet, const QiecComputation *entry,
                 const InputUse *uses, SheetLayout *layout);
