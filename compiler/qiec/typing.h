// The typing rules of values and draws. The constructors and the checker share them.
#pragma once

#include "base/diagnostic.h"
#include "qiec/module.h"

// The type of a value, given the types that its operands carry. If they do not fit, it reports
// why and gives NULL.
const QiecType *qiec_value_type(Arena *arena, const QiecValue *value, Diagnostics *diagnostics);

// The type of what is drawn, likewise.
const QiecType *qiec_draw_type(Arena *arena, const QiecDraw *draw, Diagnostics *diagnostics);
