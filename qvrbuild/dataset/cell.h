// What one cell of a sheet means.
#pragma once

#include "base/map.h"
#include "machine/tensor.h"

// The names of an enumeration's positions. Zero has none.
typedef struct {
    const QiecAxis *axis;
    Map by_name;
} Levels;

// `axis` may be NULL.
Levels levels_of(Arena *arena, const QiecAxis *axis);
// The position, or -1.
int64_t levels_find(const Levels *levels, const char *name);
// For a name that it lacks: "must be a level of ...".
const char *levels_refusal(Arena *arena, const Levels *levels, const char *name);

// Whether it is empty, or is how some program writes that a value is missing.
bool cell_is_missing(const char *text);

typedef enum {
    MARK_NONE,     // it is no number with that mark
    MARK_DOUBTFUL, // as in `1,250`, where it may as well group thousands
    MARK_DECIMAL,
} CellMark;

// `mark` is a point or a comma.
CellMark cell_mark(const char *text, char mark);

typedef struct {
    QiecElement element; // Bool, Int, Real, LogWeight or String
    Levels levels;
    char decimal_mark;
} CellType;

// Gives NULL, or else words that say what is wrong: "must be a number, but ...".
const char *cell_read(Arena *arena, const CellType *type, const char *text, Entry *entry);
// In backquotes, unless it is too long to show.
const char *cell_shown(Arena *arena, const char *text);
