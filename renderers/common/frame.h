// What stands before a model's statements in most outputs: a heading, doc comments and parameters.
#pragma once

#include "ir/ir.h"
#include "renderers/common/code.h"
#include "renderers/common/writer.h"

// The sentences that say where an output came from.
const char *frame_notice(Arena *arena, const IrModel *model);
// Those and the fingerprint as comments, and then a blank line.
void frame_add_heading(Buffer *out, const char *comment, const IrModel *model);

typedef VECTOR(const QiecAxis *) FrameAxes;

// The axes of its inputs and variables that have a doc comment, each once.
FrameAxes frame_documented_axes(Arena *arena, const IrModel *model);
// The doc comments of the program and of those axes.
void frame_write_docs(Writer *writer, const IrModel *model);

// The names of what a function, or one of a defined law's, takes.
Codes frame_parameters(Arena *arena, const IrModel *function);
