// Signatures, and the encoders, decoders and losses over them. The host computes their bodies, so
// the module keeps their types, and one `Compute` request for each.
#pragma once

#include "elab/declarations.h"

// Checks them all and enters what they generate, which like authored QIEC any declaration may use.
void structures_enter(Declarations *declarations, const SyntaxFile *file);
// Gives one its name, when its turn comes among the declarations.
void structures_claim(Declarations *declarations, const Syntax *syntax);
// Whether a signature of that name has had its turn. Signatures have a name space of their own.
bool structures_have_signature(const Declarations *declarations, const char *name);
