// Forms that the grammar has, but no release of the language does.
#pragma once

#include "elab/declarations.h"

// Warns of each. Gives the file without the declarations that use one, or name a declaration that
// does, and lists the entries among those as the module's withheld.
const SyntaxFile *unreleased_withhold(Declarations *declarations, const SyntaxFile *file);
