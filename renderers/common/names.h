// Names that a renderer makes up, beyond those of a prepared model.
#pragma once

#include "ir/ir.h"

// Zero has none taken.
typedef struct {
    Map last_numbers; // by name: the last that was tried after it, to go on from
} Names;

bool names_has(const Names *names, const char *name);
void names_take(Arena *arena, Names *names, const char *name);
// Those of its variables, indices and functions.
void names_take_model(Arena *arena, Names *names, const IrModel *model);
// Takes and gives the first of `stem`, `stem_2`, `stem_3`, ... that is free.
const char *names_fresh(Arena *arena, Names *names, const char *stem);
