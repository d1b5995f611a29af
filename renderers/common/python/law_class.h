// A defined law as a subclass of the prelude's `_Law`, which fits its functions of rows to the
// library's shapes:
//
//     class SkewNormal(_Law):
//         ranks, element = (0, 0, 0), float
//
//         @staticmethod
//         def density(rows, loc, scale, skewness, x): ...
//
//         @staticmethod
//         def draw(_noise, rows, loc, scale, skewness): ...
//
// A path is a subclass of `_Path`, with `path_density` and `draw_path`, which take no rows. That
// of an observation is a subclass of `_Joint`, whose `density` gives its terms.
#pragma once

#include "renderers/common/python/renderer.h"

// The dialect must reserve the name `_noise`.
void python_write_law_class(PythonRenderer *renderer, const IrDefinedLaw *law);
void python_write_joint_class(PythonRenderer *renderer, const IrDefinedLaw *law);
// The operands of a site whose law is defined, then any `extents=`, `event=` and `terms=`.
const char *python_law_class_arguments(PythonRenderer *renderer, const IrStatement *site,
                                       const Code *operands);
// `lower=` and `upper=`, each after a comma, for the bounds that a latent has.
const char *python_bound_arguments(PythonRenderer *renderer, const IrStatement *site);
// What stands between the parentheses of a call of a dotted name.
const char *python_call_arguments(Arena *arena, Code call);
