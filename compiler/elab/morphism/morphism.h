// Morphisms, and the algebra over them.
#pragma once

#include "elab/declarations.h"

void declare_composition(Declarations *declarations, const Syntax *syntax);
// A `morphism`, a `contraction`, or a `define` of an expression.
void declare_morphism(Declarations *declarations, const Syntax *syntax);
// Whether what is exported is a morphism's name or an expression. If so, it is checked.
bool export_morphism(Declarations *declarations, const Syntax *value);
