// Rows of CSV, one at a time, as spreadsheets and samplers save it. libcsv splits the fields.
#pragma once

#include "base/buffer.h"
#include "base/diagnostic.h"

typedef struct {
    const char *text; // without its quotes and the spaces around it
    Span span;        // with its quotes
} SheetField;

// Start with `Sheet sheet = {.text = text, .diagnostics = diagnostics};`, and end with sheet_close.
typedef struct {
    Bytes text;
    Diagnostics *diagnostics;
    char separator;    // if 0, the first row sets it to a comma, a semicolon or a tab
    bool has_comments; // a line that starts with `#` is a row of one field, the line as it is

    // The row last read, which lasts until the next.
    VECTOR(SheetField) fields;
    Span span; // without its line end
    bool is_comment;
    bool has_failed;

    Arena arena;
    struct csv_parser *parser;
    size_t at; // to read a row again, start here from its span, and with the separator
} Sheet;

// Reads the next row that is not an empty line. False at the end, or after a diagnostic.
bool sheet_next(Sheet *sheet);
void sheet_close(Sheet *sheet);
