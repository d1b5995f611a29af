// What a schema is made from, for both `schema` and `all`.
#pragma once

#include "migrate/schema/schema.h"
#include "qvrbuild/pipeline.h"
#include "renderers/target.h"

// As far as the compilation has gone. `diagnostics` are read only if it has no module.
SchemaSubject describe_subject(Arena *arena, const Compilation *compilation,
                               Diagnostics *diagnostics);
// Its texts are empty if the target has refused.
NameMap describe_names(Arena *arena, const Target *target, Rendering rendering);
