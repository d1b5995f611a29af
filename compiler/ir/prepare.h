// The passes that fit a model to a target, so that its renderer has nothing left to decide about
// meaning. They know a target only by its profile.
#pragma once

#include "base/diagnostic.h"
#include "ir/ir.h"

typedef struct {
    const char *name; // for messages only
    int index_base;   // 0 or 1
    bool discrete_latents;
    bool sites_share_names; // sites are named by strings, in which `$` becomes `__`

    // What is not native is written out from its definition or from the catalogue. With neither,
    // the model is refused.
    bool (*has_primitive)(Primitive primitive);
    bool (*has_family)(const Family *family, IrMeasure measure);
    // Whether a name of letters, digits and underscores cannot be used as it is.
    bool (*is_reserved)(const char *name);
} IrProfile;

// Gives a new model and leaves the old one as it was; or reports a refusal and gives NULL. In it:
//  - only native primitives and families are left;
//  - subscripts, keys and indices count from the profile's base, while the values of variables
//    keep their meaning: data and class codes count from 0 everywhere;
//  - with base 1, a subscript that is not an index, a constant or an index plus a constant is a
//    read of an Int variable that already counts from 1;
//  - a reduction stays inside an expression only if it reads every index bound around it;
//  - no expression is too deep for a target's own parser, and no statement repeats a costly one;
//  - every variable and index in use has a name, and nothing is defined that nothing needs.
const IrModel *ir_prepare(Arena *arena, const IrModel *model, const IrProfile *profile,
                          Diagnostics *diagnostics);
