// A model as text for people, as JSON for tools, and as a compact record for the cache.
#pragma once

#include <jansson.h>

#include "ir/ir.h"

void ir_print(Buffer *out, const IrModel *model);
void ir_print_expression(Buffer *out, const IrModel *model, const IrExpression *expression);
// A new reference.
json_t *ir_to_json(const IrModel *model);

// Without positions, the record changes only when a rendering could.
Bytes ir_encode(Arena *arena, const IrModel *model, bool with_positions);
// NULL for bytes that this build's ir_encode did not make.
const IrModel *ir_decode(Arena *arena, Bytes record);
