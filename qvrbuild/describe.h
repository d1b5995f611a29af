// The schema of a compilation, as both `schema` and `all` write it.
#pragma once

#include "migrate/schema/schema.h"
#include "qvrbuild/pipeline.h"
#include "renderers/target.h"

// `diagnostics` are those of its stages up to STAGE_QIEC.
SchemaSubject describe_subject(Arena *arena, const Compilation *compilation,
                               const Diagnostics *diagnostics);
// The text of its schema, as yet without name maps. The compilation has gone as far as it can.
Bytes describe_module(Arena *arena, SchemaSubject subject, const Compilation *compilation);
// The text of a target's name map; empty if it has refused.
Bytes describe_names(Arena *arena, const Target *target, Rendering rendering);
