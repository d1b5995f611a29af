// What a schema is made from, for both `schema` and `all`.
#pragma once

#include "migrate/schema/schema.h"
#include "qvrbuild/pipeline.h"
#include "renderers/target.h"

// As far as the compilation has gone. `diagnostics` are read only if it has no module.
SchemaSubject describe_subject(Arena *arena, const Compilation *compilation,
                               Diagnostics *diagnostics);
// The text of a target's name map; empty if it has refused.
Bytes describe_names(Arena *arena, const Target *target, Rendering rendering);
