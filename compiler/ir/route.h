// How the entry reaches the code that was inlined into it, so that any later refusal can say so.
#pragma once

#include "base/diagnostic.h"
#include "ir/discharge/calls.h"
#include "ir/ir.h"

void ir_record_routes(Arena *arena, IrModel *model, const CallGraph *graph);
// Adds its chain of calls to each refusal, from the diagnostic at `first` on.
void ir_trace_refusals(const IrModel *model, Diagnostics *diagnostics, size_t first);
